import * as vscode from 'vscode';
import { registerCommands } from './commands';
import { Log } from './common/log';
import { canOpenInCursor } from './host/cursor';
import { Session } from './host/session';
import { Annotations } from './lines/annotations';
import { PromptHover } from './lines/hover';
import { tellWhenConsentEnds } from './opik/consent';
import { withRemedies } from './remedies';
import type { Services } from './services';
import { afterStart } from './setup/installation';
import { warnOfRemoteSide } from './setup/remoteSide';
import { Listings } from './sidebar/listings';
import { Sidebar } from './sidebar/sidebar';
import { StatusBar } from './sidebar/statusBar';
import { Viewer } from './viewer/viewer';

export function activate(context: vscode.ExtensionContext): void {
  const log = new Log();
  const session = new Session(context, log);
  const { sidecar } = session;
  if (!session.turnedOff) {
    void sidecar.start();
    warnOfRemoteSide(context);
  }
  const listings = new Listings(session, log);
  const viewer = new Viewer(context, sidecar);
  const annotations = new Annotations(context.workspaceState, sidecar);
  const services: Services = { context, log, session, sidecar, listings, viewer, annotations };

  context.subscriptions.push(
    session,
    listings,
    viewer,
    annotations,
    new PromptHover(services),
    new Sidebar(sidecar, listings),
    new StatusBar(sidecar, listings),
    ...registerCommands(services),
    tellWhenConsentEnds(services),
    sidecar.onDidChangeState(
      (state) => state.kind === 'running' && withRemedies(services, () => afterStart(services, state)),
    ),
    log,
  );
  void canOpenInCursor().then((can) => vscode.commands.executeCommand('setContext', 'backstory.canOpenInCursor', can));
}
