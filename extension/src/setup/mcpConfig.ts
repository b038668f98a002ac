import { readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { applyEdits, findNodeAtLocation, modify, parseTree, type Node, type ParseError } from 'jsonc-parser';
import { failure } from '../sidecar/errors';
import { ifPresent, replaceFile } from './files';

export interface McpServer {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

const entry = ['mcpServers', 'backstory'];

/** Puts our entry in Cursor's mcp.json. The user's other entries and comments stay. */
export async function addMcpServer(file: string, server: McpServer): Promise<void> {
  const text = await read(file);
  parse(file, text);
  await write(file, text, server);
}

/** Takes our entry out, unless the user has pointed it at another program. */
export async function removeMcpServer(file: string, command: string): Promise<void> {
  const text = await read(file);
  if (text.includes('"backstory"') && findNodeAtLocation(parse(file, text), [...entry, 'command'])?.value === command) {
    await write(file, text, undefined);
  }
}

async function read(file: string): Promise<string> {
  const text = (await ifPresent(readFile(file, 'utf8'))) ?? '';
  return text.trim() ? text.replace(/^\uFEFF/, '') : '{}\n';
}

function parse(file: string, text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const servers = root && findNodeAtLocation(root, entry.slice(0, 1));
  const wrong = errors[0] ?? [root, servers].find((node) => node && node.type !== 'object');
  if (!root || wrong) {
    const line = text.slice(0, wrong?.offset).split('\n').length;
    throw failure(
      `${file} has a mistake on line ${line}, so Backstory left it alone. Mend it, and try again.`,
      'invalid',
    );
  }
  return root;
}

async function write(file: string, text: string, server: McpServer | undefined): Promise<void> {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  const edited = applyEdits(text, modify(text, entry, server, { formattingOptions }));
  parse(file, edited);
  // The file may be a link into the user's dotfiles, and often holds other servers' keys.
  const target = (await ifPresent(realpath(file))) ?? file;
  const mode = (await ifPresent(stat(target)))?.mode ?? 0o600;
  await replaceFile(target, (draft) => writeFile(draft, edited, { mode }));
}
