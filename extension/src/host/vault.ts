import type { SecretParams } from '../protocol';

/** The part of vscode.SecretStorage that is used. */
export interface SecretStore {
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
}

// All are kept under one key, since SecretStorage cannot list its keys and Remove All Data must find every one.
const storageKey = 'secrets';

/** The tokens and keys that the user pasted, each bound to the host it was given for. */
export class Vault {
  constructor(private readonly storage: SecretStore) {}

  async get(scope: SecretParams): Promise<string | undefined> {
    return (await this.all())[nameOf(scope)];
  }

  async set(scope: SecretParams, secret: string): Promise<void> {
    await this.storage.store(storageKey, JSON.stringify({ ...(await this.all()), [nameOf(scope)]: secret }));
  }

  async clear(): Promise<void> {
    await this.storage.delete(storageKey);
  }

  private async all(): Promise<Record<string, string | undefined>> {
    return JSON.parse((await this.storage.get(storageKey)) ?? '{}') as Record<string, string>;
  }
}

function nameOf({ kind, host }: SecretParams): string {
  return `${kind} ${host.toLowerCase()}`;
}
