import type { PullChoice } from './pulls';

const number = /^[#!]?([1-9]\d{0,8})$/;
const page = /^https?:\/\/[^/]+\/([\w./+-]+?)(?:\/-)?\/(?:pulls?|merge_requests)\/([1-9]\d{0,8})(?:[/?#]|$)/;

/** Reads a pull request's number, or the address of its page. */
export function typedPull(text: string): PullChoice | undefined {
  const [, digits] = number.exec(text.trim()) ?? [];
  const [, repo, inAddress] = page.exec(text.trim()) ?? [];
  return digits || inAddress ? { pullRequest: Number(digits ?? inAddress), repo } : undefined;
}
