import * as vscode from 'vscode';

const keptTroubles = 40;

/** The output channel. It also keeps the latest warnings and errors, for a problem report. */
export class Log {
  readonly troubles: string[] = [];
  private readonly channel = vscode.window.createOutputChannel('Backstory', { log: true });

  info(message: string): void {
    this.channel.info(message);
  }

  warn(message: string): void {
    this.channel.warn(message);
    this.keep(message);
  }

  error(message: string): void {
    this.channel.error(message);
    this.keep(message);
  }

  show(): void {
    this.channel.show();
  }

  dispose(): void {
    this.channel.dispose();
  }

  private keep(message: string): void {
    this.troubles.push(`${new Date().toISOString()} ${message}`);
    this.troubles.splice(0, this.troubles.length - keptTroubles);
  }
}
