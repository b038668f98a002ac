/** The agents that are read, by the sidecar's ids for them. The icons are the editor's own, and nobody's logo. */
export const agents = [
  { id: 'cursor', name: 'Cursor', icon: 'comment-discussion' },
  { id: 'claude-code', name: 'Claude Code', icon: 'sparkle' },
  { id: 'codex', name: 'Codex', icon: 'code' },
];

/** A fetched chat may be of an agent that only a newer Backstory knows. */
export function agentOf(id: string): { name: string; icon: string } {
  return agents.find((agent) => agent.id === id) ?? { name: id, icon: 'hubot' };
}

const series = new Intl.ListFormat('en-GB');

/** "Cursor, Claude Code and Codex". */
export function nameAgents(ids: readonly string[]): string {
  return series.format(ids.map((id) => agentOf(id).name));
}

/** The program that a chat was held in. Cursor alone keeps the chats of its editor and of its terminal apart. */
export function originOf({ agent, source }: { agent: string; source: string }): { name: string; icon: string } {
  return agent === 'cursor' && source === 'cli' ? { name: 'Cursor CLI', icon: 'terminal' } : agentOf(agent);
}
