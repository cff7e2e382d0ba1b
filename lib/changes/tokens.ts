/** Byte-pair encoding is quadratic in the length of one unbroken run, such as base64. */
const LONG_RUN = /(?:^|[\s",:])[^\s",:]{2000}/;
const PIECES = /[\s\S]{1,2000}(?:\s|$)|[\s\S]{1,2000}/g;
const AS_TEXT = { disallowedSpecial: new Set<string>() };

/** The tokenizer's vocabulary is over a megabyte, so nothing waits for it but the counts. */
export async function tokenCounter(): Promise<(text: string) => number> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  const count = (text: string) => countTokens(text, AS_TEXT);
  return (text) => (LONG_RUN.test(text) ? sum((text.match(PIECES) ?? []).map(count)) : count(text));
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
