// Bundles the extension into dist/. With `test` or `e2e`, bundles that folder's tests into out/ and runs them;
// further words choose the files whose names hold one of them.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = import.meta.dirname;

/** @type {import('esbuild').BuildOptions} */
const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // jsonc-parser's main file loads its parts in a way that cannot be bundled.
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

async function bundleExtension() {
  const outdir = join(root, 'dist');
  const webviews = readdirSync(join(root, 'src/webview'))
    .map((name) => ({ in: join(root, 'src/webview', name, 'main.ts'), out: `webview/${name}` }))
    .filter((entry) => existsSync(entry.in));
  rmSync(outdir, { recursive: true, force: true });
  await Promise.all([
    build({ ...forNode, entryPoints: [join(root, 'src/extension.ts')], outdir, external: ['vscode'] }),
    build({ bundle: true, entryPoints: webviews, outdir, format: 'iife', target: 'es2022', logLevel: 'warning' }),
  ]);
}

/**
 * @param {string} folder
 * @param {string[]} words
 */
async function runTests(folder, words) {
  const outdir = join(root, 'out', folder);
  const names = readdirSync(join(root, folder)).filter(
    (name) => name.endsWith('.test.ts') && (words.length === 0 || words.some((word) => name.includes(word))),
  );
  if (names.length === 0) {
    throw new Error(`No test file in extension/${folder} matches.`);
  }
  rmSync(outdir, { recursive: true, force: true });
  const entryPoints = names.map((name) => join(root, folder, name));
  await build({ ...forNode, entryPoints, outdir, packages: 'external', sourcemap: 'inline' });

  const files = names.map((name) => join(outdir, name.replace(/\.ts$/, '.js')));
  // One at a time, since each file starts an editor and a browser.
  const batches = folder === 'e2e' ? files.map((file) => [file]) : [files];
  process.exitCode = batches.map(pass).every(Boolean) ? 0 : 1;
}

/** @param {string[]} files */
function pass(files) {
  const flags = ['--enable-source-maps', '--test', '--test-reporter=spec'];
  return spawnSync(process.execPath, [...flags, ...files], { cwd: join(root, '..'), stdio: 'inherit' }).status === 0;
}

const [folder, ...words] = process.argv.slice(2);
await (folder ? runTests(folder, words) : bundleExtension());
