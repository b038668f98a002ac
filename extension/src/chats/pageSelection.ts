/** What a command gets when it is run from a page's context menu. */
export interface PageSelection {
  text: string;
  chatIds: string[];
}

export function isPageSelection(value: unknown): value is PageSelection {
  const { text, chatIds } = (value ?? {}) as Partial<Record<keyof PageSelection, unknown>>;
  return typeof text === 'string' && Array.isArray(chatIds);
}
