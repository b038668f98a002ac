interface Disposable {
  dispose(): unknown;
}

/** Disposes of what it owns, last first. */
export class Owner {
  private owned: Disposable[] = [];

  dispose(): void {
    for (const item of this.owned.splice(0).reverse()) {
      item.dispose();
    }
  }

  protected own(...items: Disposable[]): void {
    this.owned.push(...items);
  }
}
