const PIECE = /[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|\d{1,3}| (?=\d)|[!-/:-@[-`{-~]{1,2}|\S/g;

/** A count that errs high on real text, for budgets: a tokenizer would weigh more than the whole server. */
export function estimateTokens(text: string): number {
  return text.match(PIECE)?.length ?? 0;
}

/** The first entries that fit in a budget, by default of tokens, with one for each separator. */
export function takeWithin(
  entries: string[],
  budget: number,
  costOf = (entry: string) => estimateTokens(entry) + 1,
): string[] {
  let left = budget;
  const end = entries.findIndex((entry) => {
    left -= costOf(entry);
    return left < 0;
  });
  return end < 0 ? entries : entries.slice(0, end);
}
