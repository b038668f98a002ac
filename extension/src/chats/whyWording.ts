import { agentOf } from '../common/agents';
import { titleOf } from '../common/text';
import type { Writer } from '../protocol';

/** What a turn was asked to do, on one line of at most `limit` characters. */
export function requestOf(writer: Pick<Writer, 'request'>, limit: number): string {
  const line = writer.request.trim().replace(/\s+/g, ' ');
  const cut = new Intl.Segmenter().segment(line).containing(limit - 1);
  return line.length > limit ? `${line.slice(0, cut?.index)}…` : line;
}

/** The turn opens beside this message, so the request is repeated only where the prompt is a bare "yes". */
export function describeWriter(
  line: number,
  writer: Pick<Writer, 'agent' | 'title' | 'turn' | 'prompt' | 'request' | 'match'>,
): string {
  const since = writer.match === 'changed' ? ', and changed a little since' : '';
  const request = writer.request === writer.prompt ? '' : ` The request: “${requestOf(writer, 200)}”`;
  const { name } = agentOf(writer.agent);
  return `Line ${line} was written by ${name} in turn ${writer.turn + 1} of “${titleOf(writer)}”${since}.${request}`;
}

/** A miss proves nothing about who wrote the line. The warnings say why a chat may be missing. */
export function describeMiss(line: number, warnings: readonly string[] = []): string {
  return [`No chat matches line ${line}.`, ...warnings].join(' ');
}
