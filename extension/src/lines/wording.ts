import { agentOf } from '../common/agents';
import { asMarkdown, count, dotted, titleOf } from '../common/text';
import type { BlameResult, Writer } from '../protocol';
import { age } from '../sidebar/ages';

type Doubts = Pick<BlameResult, 'warnings' | 'outdated'>;

const graphemes = new Intl.Segmenter();

/** Text on one line of at most `limit` characters, with nothing that could reorder what stands beside it. */
export function excerpt(text: string, limit: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
  return line.length > limit ? `${line.slice(0, graphemes.segment(line).containing(limit - 1)?.index)}…` : line;
}

export function requestOf(writer: Pick<Writer, 'request' | 'title'>, limit: number): string {
  return excerpt(writer.request, limit) || excerpt(titleOf(writer), limit);
}

/** What the column says of a run. A fetched turn has no time, and its author is named in that place. */
export function labelOf(writer: Writer, now: Date): string {
  const lead = writer.startedAt ? age(writer.startedAt, now).short : writer.author && `@${writer.author}`;
  return dotted(lead, requestOf(writer, 110));
}

export function hintOf(writer: Writer, now: Date): string {
  return dotted(
    excerpt(agentOf(writer.agent).name, 30),
    writer.author && `@${writer.author}`,
    writer.startedAt && age(writer.startedAt, now).long,
    writer.match === 'changed' && 'changed since',
    requestOf(writer, 80),
  );
}

export function coverageOf(writers: readonly (Writer | undefined)[], outdated: boolean): string {
  const traced = writers.filter(Boolean).length;
  if (traced > 0) {
    return `Chats wrote ${count(traced, 'line')}`;
  }
  return outdated ? 'Prompts unknown' : 'No chat matches';
}

/** A hover's paragraphs, as Markdown with icons. */
export function hoverOf(writer: Writer, now: Date): string[] {
  const { prompt, request, proposal, author, startedAt, commit } = writer;
  const agent = agentOf(writer.agent);
  const text = (value: string, limit = 100) => asMarkdown(excerpt(value, limit));
  const facts = dotted(
    `$(${agent.icon}) ${text(agent.name)}`,
    writer.model && text(writer.model),
    `$(account) ${author === null ? 'You' : text(author)}`,
    startedAt && age(startedAt, now).long,
    // A fetched line is committed, even if git lacks the commit.
    commit === null ? author === null && '$(git-commit) Not committed' : `$(git-commit) ${commit.slice(0, 7)}`,
  );
  const paragraphs = [
    // A comment leaves turns out, so a fetched one's position is not its number.
    dotted(`**${text(titleOf(writer))}**`, author === null && `turn ${writer.turn + 1}`),
    `> ${text(request, 500) || '*No prompt was kept*'}`,
    proposal !== null && prompt !== request && `“${text(prompt)}” accepted this proposal:\n\n> ${text(proposal, 700)}`,
    writer.match === 'changed' && '$(edit) This line was changed a little since.',
    facts,
  ];
  return paragraphs.filter((paragraph) => paragraph !== false);
}

/** The turn opens beside this message, so the request is repeated only where the prompt is a bare "yes". */
export function describeWriter(
  line: number,
  writer: Pick<Writer, 'agent' | 'author' | 'title' | 'turn' | 'prompt' | 'request' | 'match'>,
): string {
  const since = writer.match === 'changed' ? ', and changed a little since' : '';
  const request = writer.request === writer.prompt ? '' : ` The request: “${requestOf(writer, 200)}”`;
  const where = writer.author === null ? `turn ${writer.turn + 1} of` : `${writer.author}’s chat`;
  return `Line ${line} was written by ${agentOf(writer.agent).name} in ${where} “${titleOf(writer)}”${since}.${request}`;
}

export function nameLines(first: number, last: number): string {
  return first === last ? `line ${first}` : `lines ${first} to ${last}`;
}

/** A miss proves nothing about who wrote the lines. The warnings say why a chat may be missing. */
export function describeMiss(lines: string, { warnings = [], outdated }: Doubts): string {
  const miss = outdated ? 'The index is out of date, so it is unknown whether a chat wrote' : 'No chat matches';
  return [`${miss} ${lines}.`, ...warnings].join(' ');
}
