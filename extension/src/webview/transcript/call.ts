import type { Tool } from '../../protocol';
import { diffLines, type DiffLine } from './diff';
import { firstLine } from './format';

/** The texts that are shown of a tool call. Those that it lacks are empty. */
export interface Call {
  /** Says what the call was about, unless a file does. */
  subject: string;
  file: string;
  command: string;
  arguments: string;
  diff: DiffLine[];
  output: string;
  error: string;
}

export function describeCall(tool: Tool): Call {
  const given = Object.entries(parseArguments(tool.arguments));
  const subject = tool.command ? firstLine(tool.command) : subjectOf(tool, given);
  const listed = tool.command || tool.diff || tool.subagentId ? [] : given;
  return {
    subject,
    file: subject ? '' : (tool.path ?? ''),
    command: tool.command ? `$ ${tool.command}`.trimEnd() : '',
    arguments: listed
      .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
      .join('\n')
      .trimEnd(),
    diff: tool.diff ? diffLines(tool.diff) : [],
    output: withoutColours(tool.output ?? '').trimEnd(),
    error: withoutColours(tool.error ?? ''),
  };
}

/** Drops a terminal's codes as a deep search does, so that the word it found can be marked. */
function withoutColours(output: string): string {
  // eslint-disable-next-line no-control-regex -- such a code starts with Escape
  return output.replace(/\x1b\[[\d;?]*[a-zA-Z]/g, '');
}

function subjectOf({ kind, path }: Tool, given: [string, unknown][]): string {
  const texts = given.flatMap(([name, value]) =>
    typeof value === 'string' && value !== path ? [{ name, value }] : [],
  );
  const telling =
    texts.find(({ name }) => /description|query|pattern|term|url/i.test(name)) ?? (path ? undefined : texts[0]);
  return (kind === 'search' || !path) && telling ? firstLine(telling.value) : '';
}

function parseArguments(json: string | null): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(json ?? '{}');
    return typeof value === 'object' ? { ...value } : { arguments: value };
  } catch {
    return { arguments: json };
  }
}
