import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { outputOf } from './run';
import type { Target } from './targets';

/** Code of others that is in the package. `folders` are those, under `root`, whose licence files apply. */
export interface Component {
  name: string;
  root: string;
  folders: Set<string>;
}

const licenceFile = /(^|[-_.])(licen[cs]e|unlicense|copying|notice|patents)s?($|[-_.])/i;
const sourceFile = /\.(go|[cm]?[jt]s|json|ya?ml|sh|tm?pl)$/;

/** Go itself, and the modules that the sidecar links for a platform. */
export function goComponents(target: Target): Component[] {
  const format = '{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}';
  const modules = new Map<string, Component>();
  for (const line of outputOf('go', ['list', '-deps', '-f', format, './sidecar'], target.goEnv).split('\n')) {
    const [name, root, folder] = line.split('\t');
    if (name && root && folder) {
      const module = modules.get(name) ?? { name, root, folders: new Set([root]) };
      modules.set(name, module);
      // A package may hold code under a licence of its own.
      for (let inner = folder; inner.length > root.length; inner = dirname(inner)) {
        module.folders.add(inner);
      }
    }
  }
  return [goItself(), ...modules.values()];
}

function goItself(): Component {
  const [version = '', goroot = ''] = outputOf('go', ['env', 'GOVERSION', 'GOROOT']).split('\n');
  // Homebrew keeps the licence one folder up.
  const root = existsSync(join(goroot, 'LICENSE')) ? goroot : dirname(goroot);
  return { name: `Go standard library ${version}`, root, folders: new Set([root]) };
}

/** The npm packages in the bundles of a folder, by the comment that esbuild puts before each source file. */
export function npmComponents(bundles: string): Component[] {
  const origin = /^\s*(?:\/\/|\/\*) (.*node_modules\/(?:@[^/\s]+\/)?[^/\s]+)\//gm;
  const roots = readdirSync(bundles, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(js|css)$/.test(name))
    .flatMap((name) => [...readFileSync(join(bundles, name), 'utf8').matchAll(origin)])
    .map(([, path = '']) => resolve(path));
  if (roots.length === 0) {
    throw new Error(`The bundles in ${bundles} name no npm package, so their licences cannot be listed. Do not minify them.`);
  }
  return [...new Set(roots)].map((root) => {
    const { name, version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as { name: string; version: string };
    return { name: `${name} ${version} (npm)`, root, folders: new Set([root]) };
  });
}

export function notices(components: Component[]): string {
  const heading =
    'Backstory includes the software below, unmodified, under these terms. The source code of each is\n' +
    'available by its name and version, from the Go module proxy or the npm registry.\n';
  const sections = components
    .toSorted((a, b) => a.name.localeCompare(b.name, 'en'))
    .map((component) => `${'='.repeat(80)}\n${component.name}\n\n${licencesOf(component)}\n`);
  return [heading, ...sections].join('\n');
}

function licencesOf({ name, root, folders }: Component): string {
  const files = [...folders].sort().flatMap((folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && licenceFile.test(entry.name) && !sourceFile.test(entry.name))
      .map((entry) => join(folder, entry.name)),
  );
  if (files.length === 0) {
    throw new Error(`${name} has no licence file in ${root}. Find its terms before you ship it.`);
  }
  return files.map((file) => `--- ${relative(root, file)}\n\n${readFileSync(file, 'utf8').trim()}`).join('\n\n');
}
