export interface RowSource<Row> {
  /** The rows under a parent as they should be now. It deals with its own failures. */
  load(parent?: Row): Promise<Row[]>;
  /** All that the user can see of a row. */
  look(row: Row): string;
  /** Has the editor draw a row again, with all under it. With no row, the whole tree. */
  redraw(row?: Row): void;
}

/**
 * The rows that the editor holds, kept so that only those that changed are drawn again.
 * A row that is being drawn loses its tooltip, and any click or menu command that is on its way.
 */
export class ShownRows<Row extends { id: string }> {
  private readonly root = {};
  private readonly shown = new WeakMap<object, Promise<Row[]>>();
  private readonly closed = new WeakSet<Row>();

  constructor(private readonly source: RowSource<Row>) {}

  /** For the editor to call. */
  children(parent?: Row): Promise<Row[]> {
    const rows = this.source.load(parent);
    this.shown.set(parent ?? this.root, rows);
    return rows;
  }

  setOpen(row: Row, open: boolean): void {
    if (open) {
      this.closed.delete(row);
    } else {
      this.closed.add(row);
    }
  }

  async refresh(parent?: Row): Promise<void> {
    const shown = this.shown.get(parent ?? this.root);
    if (!shown) {
      return;
    }
    if (parent && this.closed.has(parent)) {
      this.redraw(parent); // the editor asks for its children when it is opened
      return;
    }
    const [rows, fresh] = await Promise.all([shown, this.source.load(parent)]);
    if (rows.length !== fresh.length || rows.some((row, index) => row.id !== fresh[index]?.id)) {
      this.redraw(parent);
      return;
    }
    await Promise.all(rows.map((row, index) => this.update(row, fresh[index] ?? row)));
  }

  /** The editor knows a row by its object, so the old one takes on the new one's fields. */
  private async update(row: Row, fresh: Row): Promise<void> {
    const changed = this.source.look(row) !== this.source.look(fresh);
    Object.assign(row, fresh);
    if (changed) {
      this.redraw(row);
    } else {
      await this.refresh(row);
    }
  }

  private redraw(row?: Row): void {
    this.shown.delete(row ?? this.root);
    this.source.redraw(row);
  }
}
