// Every part of a transcript has a key, drawn or not. It is a path: what hides a part has a key that starts the part's.

export const stepsPerRun = 40;

export const turnKey = (chat: string, turnId: string) => `${chat}/${turnId}`;
export const runKey = (turn: string, run: number) => `${turn}/${run}`;
export const stepKey = (turn: string, step: number) => `${runKey(turn, Math.floor(step / stepsPerRun))}/${step}`;
/** The fold above a chat's turns that lists its subagents. */
export const subagentsKey = (chat: string) => `${chat}/subagents`;
export const subagentKey = (fold: string, chatId: string) => `${fold}/${chatId}`;

export const titleKey = (chat: string) => `${chat}#title`;
export const attachmentKey = (turn: string, index: number) => `${turn}/attachment-${index}`;
/** A text on a fold's own line, which shows while the fold is closed. */
export const rowKey = (fold: string, name: 'name' | 'subject') => `${fold}#${name}`;
export const contentKey = (
  parent: string,
  name: 'prompt' | 'plan' | 'text' | 'command' | 'arguments' | 'diff' | 'output' | 'error',
) => `${parent}/${name}`;

/** The keys of all that may hide a part, from the outside in, and then its own. */
export function keysDownTo(key: string): string[] {
  return [...[...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index)), key];
}
