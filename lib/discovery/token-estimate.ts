const PIECE = /[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|\d{1,3}| (?=\d)|[!-/:-@[-`{-~]{1,2}|\S/g;

/** A count that errs high on real text, for budgets: a tokenizer would weigh more than the whole server. */
export function estimateTokens(text: string): number {
  return text.match(PIECE)?.length ?? 0;
}

/** The first entries that fit in a budget, with a token for each separator. */
export function takeWithin(entries: string[], tokens: number): string[] {
  let left = tokens;
  const end = entries.findIndex((entry) => {
    left -= estimateTokens(entry) + 1;
    return left < 0;
  });
  return end < 0 ? entries : entries.slice(0, end);
}
