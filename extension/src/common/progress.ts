import * as vscode from 'vscode';

/** Shows a spinner in the status bar while work goes on. */
export async function whileBusy<T>(title: string, work: Promise<T>): Promise<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}

/** The editor hides a message that follows three others within 0.8 s, and that would be the one with the outcome. */
const quietMs = 800;

/** Says how far work has come. The share runs from 0 to 1. */
type Report = (message: string, share: number) => void;

/** Shows progress and a Cancel button, for work that is not over at once. */
export async function cancellably<T>(
  title: string,
  work: (token: vscode.CancellationToken, report: Report) => Promise<T>,
): Promise<T> {
  const cancellation = new vscode.CancellationTokenSource();
  let bar: vscode.Progress<{ message?: string; increment: number }> | undefined;
  let latest: { message?: string; share: number } = { share: 0 };
  let shown = 0;
  const draw = () => {
    if (bar && latest.message !== undefined) {
      bar.report({ message: latest.message, increment: 100 * (latest.share - shown) });
      shown = latest.share;
    }
  };
  const result = work(cancellation.token, (message, share) => {
    latest = { message, share: Math.max(share, latest.share) };
    draw();
  });
  const timer = setTimeout(() => {
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    void vscode.window.withProgress(options, (progress, token) => {
      bar = progress;
      draw();
      token.onCancellationRequested(() => cancellation.cancel());
      return Promise.allSettled([result]);
    });
  }, quietMs);
  return result.finally(() => {
    clearTimeout(timer);
    cancellation.dispose();
  });
}
