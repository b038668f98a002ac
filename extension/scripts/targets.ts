/** A platform, by the editor's name for it and by Go's. */
export interface Target {
  name: string;
  goEnv: { GOOS: string; GOARCH: string; CGO_ENABLED: '0' };
  binary: string;
  archiveSuffix: string;
}

const systems = { darwin: 'darwin', linux: 'linux', win32: 'windows' };
const processors = { x64: 'amd64', arm64: 'arm64' };

/** There is no universal package: an editor could pick it, and it would have no sidecar. */
export const targets: Target[] = Object.entries(systems).flatMap(([system, GOOS]) =>
  Object.entries(processors).map(([processor, GOARCH]) => ({
    name: `${system}-${processor}`,
    goEnv: { GOOS, GOARCH, CGO_ENABLED: '0' },
    binary: system === 'win32' ? 'backstory.exe' : 'backstory',
    archiveSuffix: system === 'win32' ? '.zip' : '.tar.gz',
  })),
);

export function targetNamed(name: string): Target {
  const target = targets.find((candidate) => candidate.name === name);
  if (!target) {
    throw new Error(`There is no package for ${name}. The platforms are ${targets.map((t) => t.name).join(', ')}.`);
  }
  return target;
}
