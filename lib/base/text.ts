/** The start of a text, without half a surrogate pair. */
export function headOf(text: string, length: number): string {
  return text.slice(0, Math.max(0, length)).replace(/[\ud800-\udbff]$/, '');
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** JSON text that means the same in ASCII alone. */
export function asciiJson(json: string): string {
  return json.replace(/[\x7f-\uffff]/g, unicodeEscape);
}

/** Unlike `oneLine`, it keeps the whole text and every character but white space. */
export function collapseSpaces(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Cuts at a word where it can, and shows the cut. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const start = headOf(text, maxLength - 3);
  const space = start.lastIndexOf(' ');
  return `${space > maxLength / 2 ? start.slice(0, space) : start}...`;
}

/** Whether a name needs no quotes in JMESPath, JSONPath or JavaScript. */
export function isIdentifier(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

/** The ASCII words of a name, in lower case: `getHTTPRoute` and `get_http_route` give the same. */
export function nameWords(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

/** In lower case, with only letters and digits: `per_page` and `perPage` give the same. */
export function normalizedName(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}
