import { once } from '../../base/once.ts';
import type { Catalog, Operation } from '../../mapping/catalog.ts';
import { type Declared, declaredParameters } from '../../mapping/inputs/declared-parameters.ts';
import { optionalEnds } from '../../mapping/inputs/optional-path.ts';
import { spansSegments } from '../../mapping/vendors/quirks.ts';
import { encodeLiteral, PLACEHOLDER, splitTemplate } from './path.ts';
import { comparable } from './path-readings.ts';

/** A path template, ready to be matched. */
export interface Route {
  operation: Operation;
  /** For each segment, the literal texts around its placeholders. */
  segments: string[][];
  /** The segments that are declared to span several. */
  catchAlls(): number[];
  /** The same route without each optional segment at its end, which the operation answers too. */
  shorter(): Route[];
}

function segmentsOf({ path }: Operation): string[] {
  return splitTemplate(path).path.split('/').filter(Boolean);
}

/** The positions of the segments that hold one of these placeholders. */
export function positionsOf(operation: Operation, names: string[]): number[] {
  if (names.length === 0) return [];
  return segmentsOf(operation).flatMap((segment, at) =>
    names.some((name) => segment.includes(`{${name}}`)) ? at : [],
  );
}

function catchAllsOf({ document, settings }: Catalog, operation: Operation): number[] {
  const spans = (parameter: Declared) =>
    settings.multiSegment.includes(parameter.name) || spansSegments({ document, operation }, parameter);
  const inPath = declaredParameters(document, operation).filter(({ location }) => location === 'path');
  const names = inPath.filter(spans).map(({ name }) => name);
  return positionsOf(operation, names);
}

export function routeOf(catalog: Catalog, operation: Operation): Route {
  const segments = segmentsOf(operation).map((segment) =>
    segment.split(PLACEHOLDER).flatMap((piece, index) => (index % 2 ? [] : comparable(encodeLiteral(piece)))),
  );
  const catchAlls = once(() => catchAllsOf(catalog, operation));
  const shorter = once((): Route[] => {
    const { document } = catalog;
    // One hint that a segment is optional is enough to guard the shorter path. Sending it may take two.
    const ends = optionalEnds({ document, operation }, declaredParameters(document, operation), 1);
    return ends.map((_, at) => ({ operation, segments: segments.slice(0, -at - 1), catchAlls, shorter: () => [] }));
  });
  return { operation, segments, catchAlls, shorter };
}

/** Whether a text is these literals in turn, with anything between each two. */
export function fits(text: string, literals: string[]): boolean {
  const first = literals[0] ?? '';
  const last = literals.at(-1) ?? '';
  if (literals.length < 2) return text === first;
  if (!text.startsWith(first) || !text.endsWith(last)) return false;
  let end = first.length;
  for (let index = 1; index < literals.length - 1; index++) {
    const literal = literals[index] ?? '';
    const found = text.indexOf(literal, end);
    if (found === -1) return false;
    end = found + literal.length;
  }
  return end <= text.length - last.length;
}

/** As `fits`, for the segments from `start` up to `end` as one text. */
function fitsAcross(segments: string[], start: number, end: number, literals: string[]): boolean {
  if (end - start === 1) return fits(segments[start] ?? '', literals);
  if (literals.length > 2) return fits(segments.slice(start, end).join('/'), literals);
  const [first = '', last = ''] = literals;
  return (segments[start] ?? '').startsWith(first) && (segments[end - 1] ?? '').endsWith(last);
}

/** Whether a route takes these segments. `widths` lets the placeholders at some positions take up to so many. */
export function matches(route: Route, segments: string[], widths?: ReadonlyMap<number, number>): boolean {
  const { length } = route.segments;
  if (segments.length < length) return false;
  if (segments.length === length) return route.segments.every((literals, at) => fits(segments[at] ?? '', literals));
  if (!fits(segments.at(-1) ?? '', lastOf(route))) return false;
  let starts = new Set([0]);
  for (const [at, literals] of route.segments.entries()) {
    const width = literals.length < 2 ? 1 : route.catchAlls().includes(at) ? segments.length : (widths?.get(at) ?? 1);
    const ends = new Set<number>();
    for (const start of starts) {
      const furthest = Math.min(start + width, segments.length - (length - at - 1));
      for (let end = start + 1; end <= furthest; end++) {
        if (!ends.has(end) && fitsAcross(segments, start, end, literals)) ends.add(end);
      }
    }
    if (ends.size === 0) return false;
    starts = ends;
  }
  return starts.has(segments.length);
}

/** What the last segment of a path must fit, however wide the route's placeholders are. */
function lastOf({ segments }: Route): string[] {
  const literals = segments.at(-1) ?? [''];
  return literals.length < 2 ? literals : ['', literals.at(-1) ?? ''];
}
