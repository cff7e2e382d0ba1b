import { parseWebUrl } from '../base/url.ts';

/** Whether a document's URL may go into a link or a config: a query or a password is often a credential. */
export function isShareableUrl(text: string): boolean {
  const url = parseWebUrl(text);
  return url !== undefined && !url.search && !url.username && !url.password;
}

/** Such a URL means nothing on another machine. */
export function isLoopbackUrl(url: string): boolean {
  return /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}
