import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import manifest from '../package.json';
import { commandId, commandNames, viewId } from '../src/common/commandNames';
import { stepCommands } from '../src/setup/steps';

const { commands, configuration } = manifest.contributes;
const text = JSON.stringify(manifest);
const matches = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found ?? '');

test('the manifest names exactly the commands that are registered', () => {
  const registered = commandNames.map(commandId);
  assert.deepEqual(commands.map(({ command }) => command).sort(), registered.toSorted());
  for (const used of [...matches(/[cC]ommand(?:":"|:)(backstory\.[\w.]+)/g), ...stepCommands]) {
    assert.ok([...registered, `${viewId}.focus`].includes(used), used);
  }
});

test('no workspace can change a setting', () => {
  for (const [name, { scope }] of Object.entries(configuration.properties)) {
    assert.equal(scope, 'application', name);
  }
});

test('the media that the manifest names exist', () => {
  const files = matches(/"(media\/[^"]+)"/g);
  assert.ok(files.length > 0);
  assert.deepEqual(
    files.filter((file) => !existsSync(`extension/${file}`)),
    [],
  );
});

test('the manual has every command and setting', () => {
  const manual = readFileSync('docs/editor.md', 'utf8').replaceAll('’', "'");
  const titles = commands.map(({ title }) => title.replace('…', '').replaceAll('’', "'"));
  assert.deepEqual(
    [...titles, ...Object.keys(configuration.properties)].filter((name) => !manual.includes(name)),
    [],
  );
});
