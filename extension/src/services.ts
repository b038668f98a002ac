import type * as vscode from 'vscode';
import type { Log } from './common/log';
import type { Session } from './host/session';
import type { Annotations } from './lines/annotations';
import type { Listings } from './sidebar/listings';
import type { Sidecar } from './sidecar/sidecar';
import type { Viewer } from './viewer/viewer';

/** What commands work with. */
export interface Services {
  context: vscode.ExtensionContext;
  log: Log;
  session: Session;
  sidecar: Sidecar;
  listings: Listings;
  viewer: Viewer;
  annotations: Annotations;
}
