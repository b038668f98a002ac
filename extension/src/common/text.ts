/** "1 chat", "2 chats". */
export function count(n: number, noun: string): string {
  return `${n.toLocaleString('en-US')} ${noun}${n === 1 ? '' : 's'}`;
}

/** Keeps text from becoming a link in a notification, where the editor would run `[text](command:…)`. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Keeps `$(name)`, common in shell commands, from becoming an icon in a quick pick. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

/** Text that Markdown shows as it is, on one line. The editor's own `appendText` keeps a line from wrapping. */
export function asMarkdown(text: string): string {
  return withoutIcons(text.trim().replace(/\s+/g, ' ')).replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

/** Joins the parts that are known. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function titleOf(chat: { title: string }): string {
  return chat.title || 'Untitled chat';
}

/** One chat by its title, and several by their number. */
export function nameChats(chats: readonly { title: string }[]): string {
  const [first] = chats;
  return first && chats.length === 1 ? `“${titleOf(first)}”` : count(chats.length, 'chat');
}
