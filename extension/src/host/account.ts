import { setTimeout } from 'node:timers/promises';
import type { AuthenticationGetSessionOptions } from 'vscode';

/** vscode.authentication.getSession, for one provider. */
export type GetSession = (options: AuthenticationGetSessionOptions) => PromiseLike<{ accessToken: string } | undefined>;

const silentPatienceMs = 3000;

/** The user's sign-in to one of the editor's providers. */
export class Account {
  constructor(private readonly getSession: GetSession) {}

  /** The provider is missing or broken in some builds of Cursor, and there are other sources of tokens. */
  async silentToken(): Promise<string | undefined> {
    const patience = setTimeout(silentPatienceMs, undefined, { ref: false });
    const answer = await Promise.race([this.getSession({ silent: true }), patience]).catch(() => undefined);
    return answer?.accessToken;
  }

  /** For when the forge wants a token. A session that is there has been tried, and createIfNone would only give it back. */
  async signIn(): Promise<void> {
    const detail = 'GitHub refused the present sign-in. If your organization uses single sign-on, authorize it too.';
    await this.getSession((await this.silentToken()) ? { forceNewSession: { detail } } : { createIfNone: true });
  }
}
