import type { Step, Tool, Turn } from '../../protocol';
import { describeCall } from './call';
import { attachmentKey, contentKey, rowKey, stepKey } from './keys';
import type { Passage } from './matches';
import { fileLabel } from './parts';
import { prose, promptText } from './prose';
import { hasVerb, thinkingSubject } from './step';
import { drawAttachment } from './turn';

/** A passage, or the place where a subagent's transcript is shown. */
export type Piece = Omit<Passage, 'turnIds'> | { fold: string; subagentId: string };

/** Lists what can be found in a turn, in the order of the page. It mirrors each use of `findable`. */
export function piecesOf(turn: Turn, key: string, repo: string | null): Piece[] {
  const pieces: Piece[] = [
    { key: contentKey(key, 'prompt'), text: promptText(turn).textContent },
    ...turn.attachments.map((each, i) => ({
      key: attachmentKey(key, i),
      text: drawAttachment(each, repo).textContent,
    })),
    { key: contentKey(key, 'plan'), text: prose(turn.planHtml, turn.plan, repo).textContent },
    ...turn.steps.flatMap((step, i) => stepPieces(step, stepKey(key, i), repo)),
  ];
  return pieces.filter((piece) => 'fold' in piece || piece.text !== '');
}

function stepPieces(step: Step, key: string, repo: string | null): Piece[] {
  if (step.tool) {
    return toolPieces(step.tool, key, repo);
  }
  return [
    { key: rowKey(key, 'subject'), text: step.kind === 'thinking' ? thinkingSubject(step) : '', echo: true },
    { key: contentKey(key, 'text'), text: prose(step.html, step.text, repo).textContent },
  ];
}

function toolPieces(tool: Tool, key: string, repo: string | null): Piece[] {
  const call = describeCall(tool);
  return [
    { key: rowKey(key, 'name'), text: hasVerb(tool) ? '' : tool.name },
    {
      key: rowKey(key, 'subject'),
      text: call.file ? fileLabel({ path: call.file }, repo) : call.subject,
      echo: !call.file && (call.command !== '' || call.arguments !== ''),
    },
    { key: contentKey(key, 'command'), text: call.command },
    { key: contentKey(key, 'arguments'), text: call.arguments },
    { key: contentKey(key, 'diff'), text: call.diff.map(({ text }) => text).join('') },
    ...(tool.subagentId ? [{ fold: key, subagentId: tool.subagentId }] : []),
    { key: contentKey(key, 'output'), text: call.output },
    { key: contentKey(key, 'error'), text: call.error },
  ];
}
