/** The start of a text, without half a surrogate pair. */
export function headOf(text: string, length: number): string {
  return text.slice(0, Math.max(0, length)).replace(/[\ud800-\udbff]$/, '');
}
