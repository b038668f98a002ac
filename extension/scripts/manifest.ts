import { readFileSync } from 'node:fs';

export interface Manifest {
  name: string;
  version: string;
  publisher: string;
}

const placeholderPublisher = 'unpublished';

export function readManifest(): Manifest {
  return JSON.parse(readFileSync('extension/package.json', 'utf8')) as Manifest;
}

/** Throws unless this version may be published. A published version can never be replaced. */
export function checkPublishable({ publisher, version }: Manifest, env: NodeJS.ProcessEnv): void {
  if (publisher === placeholderPublisher) {
    throw new Error(
      `The publisher in extension/package.json is still "${publisher}". Set it to your Open VSX namespace, as docs/dev/building.md describes.`,
    );
  }
  if (!env.OVSX_PAT) {
    throw new Error('OVSX_PAT is not set. Set it to an Open VSX access token.');
  }
  if (env.RELEASE_TAG && env.RELEASE_TAG !== `v${version}`) {
    throw new Error(`The tag is ${env.RELEASE_TAG}, but extension/package.json has version ${version}. Make them agree.`);
  }
}
