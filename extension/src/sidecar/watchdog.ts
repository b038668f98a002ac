export interface WatchdogListener {
  /** Is told, every second, how many have passed without a sign of life. */
  silentFor(seconds: number): void;
  heard(): void;
}

/**
 * Measures a process's silence in ticks of a timer, and not by the clock. So time in which this process did not run
 * either, as while the machine slept, counts as one second.
 */
export class Watchdog {
  private ticks = 0;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly listener: WatchdogListener,
    secondMs = 1000,
  ) {
    this.timer = setInterval(() => listener.silentFor(++this.ticks), secondMs);
  }

  hear(): void {
    this.ticks = 0;
    this.listener.heard();
  }

  dispose(): void {
    clearInterval(this.timer);
  }
}
