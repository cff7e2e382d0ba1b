/** Whether a document's URL may go into a link or a config: a query or a password is often a credential. */
export function isShareableUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, search, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && !search && !username && !password;
}

/** Such a URL means nothing on another machine. */
export function isLoopbackUrl(url: string): boolean {
  return /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}
