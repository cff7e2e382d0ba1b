import { markOf, type VersionReview } from '../changes/review.ts';
import type { Row } from '../worker/views.ts';

export const VIEWS = { all: 'All', on: 'Ticked', off: 'Unticked', skipped: 'Skipped', likely: 'Likely reads' };
export const REVIEW_VIEWS = { ...VIEWS, marked: 'To review' };
export type View = keyof typeof REVIEW_VIEWS;

export interface Group {
  tag: string | undefined;
  /** The tag's rows that match the search and the view. */
  rows: Row[];
  /** Whether those are all of the tag's rows. */
  whole: boolean;
}

export type Item = { id: string; group: Group; row?: undefined } | { id: string; group: Group; row: Row };

export const UNTAGGED = 'Untagged';

function isInView(row: Row, view: View, review?: VersionReview): boolean {
  if (view === 'marked') return markOf(review, row.key) !== undefined;
  if (view === 'likely') return row.likelyRead === true;
  return view === 'all' || view === (row.skipped ? 'skipped' : row.on ? 'on' : 'off');
}

/** The rows with a key in `kept` stay even though they have left the view. */
export function filterRows(
  rows: Row[],
  query: string,
  view: View,
  kept: ReadonlySet<string>,
  review?: VersionReview,
): Row[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter((row) => {
    if (!isInView(row, view, review) && !kept.has(row.key)) return false;
    if (words.length === 0) return true;
    const text = `${row.name} ${row.key} ${row.summary} ${row.tag ?? ''}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function groupByTag(rows: Row[]): Map<string | undefined, Row[]> {
  const groups = new Map<string | undefined, Row[]>();
  for (const row of rows) {
    if (!groups.has(row.tag)) groups.set(row.tag, []);
    groups.get(row.tag)?.push(row);
  }
  return groups;
}

/** The lines of the list: each tag, then its rows unless it is folded. */
export function listItems(all: Row[], shown: Row[], isFolded: (tag: string | undefined) => boolean): Item[] {
  const everything = groupByTag(all);
  return [...groupByTag(shown)].flatMap(([tag, rows]): Item[] => {
    const group = { tag, rows, whole: rows.length === everything.get(tag)?.length };
    const heading = { id: `tag:${tag ?? ''}`, group };
    return isFolded(tag) ? [heading] : [heading, ...rows.map((row) => ({ id: row.key, group, row }))];
  });
}

export function totalCost(rows: Row[], costs: ReadonlyMap<string, number>): number {
  return rows.reduce((total, { key }) => total + (costs.get(key) ?? 0), 0);
}
