import * as vscode from 'vscode';
import { whileBusy } from '../common/progress';
import { withoutHome } from '../common/home';
import type { Services } from '../services';
import { problemOf } from '../sidecar/errors';
import { extensionVersion } from './installation';

/** Opens a report for the user to read and pass on. It works with a sidecar that does not. */
export async function reportProblem({ context, session, sidecar, log }: Services): Promise<void> {
  const doctor = await whileBusy('Checking the agents’ stores', sidecar.request('doctor', {})).then(
    ({ text }) => text,
    (error: unknown) => `No report: ${problemOf(error).message}`,
  );
  const content = `# Backstory problem report

Nothing has been sent. Read this through, since errors can name a branch, a file or a host, then give it to whoever maintains Backstory.

## What happened, and what did you expect?



## Versions

- Backstory ${extensionVersion(context)} on ${process.platform}-${process.arch}
- ${vscode.env.appName} ${vscode.version}${vscode.env.remoteName ? ', in a remote window' : ''}${session.remoteSide ? ', installed on the remote side' : ''}

## Doctor

${indented(doctor)}

## Recent errors

${indented(log.troubles.join('\n') || 'None.')}
`;
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language: 'markdown', content: withoutHome(content) }),
  );
}

function indented(text: string): string {
  return text.trimEnd().replace(/^(?=.)/gm, '    ');
}
