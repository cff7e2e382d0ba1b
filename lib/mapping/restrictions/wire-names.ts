// Servers read one name in many spellings: ASP.NET and Go ignore case, Rails and PHP nest `a[b]`, Spring nests `a.b`,
// protobuf takes `user_id` for `userId`, and PHP turns a space into `_`.

/** `meta[team]` and `meta.team` both give `meta`, `team`. */
export function splitName(name: string): string[] {
  const parts = name.split(/[[\].]/).filter(Boolean);
  return parts.length > 0 ? parts : [name];
}

/** By way of upper case, since Go and Java take `ſ` for `s`. */
export function withoutCase(text: string): string {
  return text.toUpperCase().toLowerCase();
}

export function partsOf(name: string): string[] {
  return splitName(withoutCase(name));
}

/** The parts as the most lenient server compares them. */
export function looseParts(name: string): string[] {
  return partsOf(name).map((part) => part.replace(/\0.*|[\s_-]/gs, '') || part);
}

export function startsWith(parts: string[], prefix: string[]): boolean {
  return prefix.every((part, at) => parts[at] === part);
}

/** Whether two names differ at most in case and in how they write nesting. */
export function isSameName(a: string, b: string): boolean {
  return partsOf(a).join('.') === partsOf(b).join('.');
}
