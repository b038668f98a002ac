/**
 * Makes a task run one at a time. Calls made while it runs share one further run, so the last call is never lost.
 * The task deals with its own failures.
 */
export function coalesce(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> = Promise.resolve();
  let waiting = false;
  const run = () => {
    waiting = false;
    return task();
  };
  return () => {
    if (!waiting) {
      waiting = true;
      running = running.then(run, run);
    }
    return running;
  };
}
