import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ShownRows } from '../src/sidebar/shownRows';

interface Row {
  id: string;
  label: string;
  hidden?: number;
}

/** A branch with two chats, which the editor has asked for. */
async function shownTree() {
  const data: Record<string, Row[]> = {
    root: [{ id: 'branch', label: 'main' }],
    branch: [
      { id: 'a', label: 'First' },
      { id: 'b', label: 'Second' },
    ],
  };
  const redrawn: string[] = [];
  const loaded: string[] = [];
  const rows = new ShownRows<Row>({
    load: (parent) => {
      loaded.push(parent?.id ?? 'root');
      return Promise.resolve(structuredClone(data[parent?.id ?? 'root'] ?? []));
    },
    look: (row) => row.label,
    redraw: (row) => redrawn.push(row?.id ?? 'root'),
  });
  const [branch] = await rows.children();
  assert.ok(branch);
  const chats = await rows.children(branch);
  loaded.length = 0;
  return { data, rows, branch, chats, redrawn, loaded };
}

test('a refresh draws only the row that looks different, and every row gets its new data', async () => {
  const { data, rows, chats, redrawn, loaded } = await shownTree();
  await rows.refresh();
  assert.deepEqual(redrawn, []);
  assert.deepEqual(loaded, ['root', 'branch'], 'a row that was never opened is not loaded');

  data.branch = [
    { id: 'a', label: 'First', hidden: 1 },
    { id: 'b', label: 'Renamed' },
  ];
  await rows.refresh();
  assert.deepEqual(redrawn, ['b']);
  assert.deepEqual(chats, data.branch);
});

test('rows that come, go or move draw their parent', async () => {
  for (const ids of [['b', 'a'], ['a'], ['a', 'b', 'c']]) {
    const { data, rows, redrawn } = await shownTree();
    data.branch = ids.map((id) => ({ id, label: id }));
    await rows.refresh();
    assert.deepEqual(redrawn, ['branch']);
  }
});

test('a row that was closed is marked once, and is not loaded', async () => {
  const { rows, branch, redrawn, loaded } = await shownTree();
  rows.setOpen(branch, false);
  await rows.refresh();
  await rows.refresh();
  assert.deepEqual(redrawn, ['branch']);
  assert.deepEqual(loaded, ['root', 'root']);
});

test('a change is not missed while the editor still waits for the rows', async () => {
  const { data, rows, branch, redrawn } = await shownTree();
  const waiting = rows.children(branch);
  data.branch = [];
  await Promise.all([rows.refresh(branch), waiting]);
  assert.deepEqual(redrawn, ['branch']);
});
