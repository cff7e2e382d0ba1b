import type { Marks } from './comparison.ts';

export function marksOf(changes: Marks[]): Marks {
  return { breaks: changes.some(({ breaks }) => breaks), widens: changes.some(({ widens }) => widens) };
}

const severity = ({ widens, breaks }: Marks) => (widens ? 2 : 0) + (breaks ? 1 : 0);

/** The order depends on neither the document's nor the machine's locale. */
export function worstFirst<T extends Marks>(items: T[], nameOf: (item: T) => string): T[] {
  return items.toSorted((a, b) => severity(b) - severity(a) || (nameOf(a) < nameOf(b) ? -1 : 1));
}
