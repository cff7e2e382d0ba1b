import { groupByEach } from '../../base/group-by.ts';
import { memoize, once, oncePer } from '../../base/once.ts';
import type { Catalog, Operation, Tool } from '../../mapping/catalog.ts';
import { isAnyUnchecked } from '../../mapping/context.ts';
import { hasPins } from '../../mapping/restrictions/pinned-arguments.ts';
import { routeKeys } from '../../mapping/restrictions/unchecked-names.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import { fillPath, type Given, splitTemplate } from './path.ts';
import { fullyDecoded, readingsOf } from './path-readings.ts';
import { fits, matches, positionsOf, type Route, routeOf } from './routes.ts';
import { expand, verbatim } from './styles.ts';

const MAX_SEGMENTS = 100;
/** A value that spells no route. */
const ORDINARY = 'z0z0z';

/** A tool, or the same with a shorter path. */
type Routed = Pick<Tool, 'catalog' | 'operation' | 'plan'>;

/** A route that some value could turn a tool's path into. */
interface Competitor {
  route: Route;
  /** Absent when the operation was skipped or excluded. */
  tool: Tool | undefined;
  /** Whether it takes the tool's ordinary paths too, as a catch-all does. The server then prefers the tool's route. */
  isFallback: boolean;
  /** The segment counts at which it takes the tool's paths once their format is dropped, as `{id}` does `{id}.json`. */
  formatLengths: number[];
}

/** Servers answer HEAD with the handler for GET. */
const answeredMethods = (method: string) => (method === 'GET' ? ['GET', 'HEAD'] : [method]);

/** The routes that answer each method. */
const routesOf = oncePer((catalog: Catalog) => {
  const groups = groupByEach(catalog.operations, ({ method }) => answeredMethods(method));
  const routesIn = oncePer((group: Operation[]) => group.map((operation) => routeOf(catalog, operation)));
  return (method: string) => routesIn(groups.get(method) ?? []);
});

const toolsOf = oncePer(({ tools }: Catalog) => new Map(tools.map((tool) => [tool.operation, tool])));

/** The literal segments before a route's first placeholder and at its end. A value can change all between them. */
function endsOf({ segments }: Route): { head: string[]; tail: string | undefined } {
  const first = segments.findIndex((literals) => literals.length > 1);
  const last = segments.at(-1) ?? [];
  return { head: segments.slice(0, Math.max(first, 0)).flat(), tail: last.length === 1 ? last[0] : undefined };
}

function isInReach({ head, tail }: ReturnType<typeof endsOf>, route: Route): boolean {
  const last = route.segments.at(-1) ?? [];
  if (tail !== undefined && last.length === 1 && !tail.startsWith(last[0] ?? '')) return false;
  const differs = head.findIndex((text, at) => !fits(text, route.segments[at] ?? []));
  if (differs === -1) return true;
  const isOpen = route.segments.slice(0, differs + 1).some((literals) => literals.length > 1);
  return isOpen && route.catchAlls().some((at) => at <= differs);
}

/** The skipped operations that a server must know of to refuse their routes. */
export function skippedInReach(catalog: Catalog): Set<Operation> {
  const found = new Set<Operation>();
  if (catalog.skipped.length === 0) return found;
  const { settings } = catalog;
  // An undeclared argument could spell what tells such a route from its neighbours.
  if (isAnyUnchecked(settings))
    for (const { operation } of catalog.skipped) if (routeKeys(operation).length > 0) found.add(operation);
  const seen = new Set<string>();
  for (const { operation } of catalog.tools) {
    if (!operation.path.includes('{')) continue;
    const ends = endsOf(routeOf(catalog, operation));
    const key = JSON.stringify([operation.method, ends]);
    if (seen.has(key)) continue;
    seen.add(key);
    for (const route of routesOf(catalog)(operation.method)) {
      if (!toolsOf(catalog).has(route.operation) && isInReach(ends, route)) found.add(route.operation);
    }
  }
  return found;
}

/** A final slash that the template itself has is no segment of its route. */
function readingsFor({ operation }: Routed, path: string): string[][] {
  return readingsOf(splitTemplate(operation.path).path.endsWith('/') ? path.slice(0, -1) : path);
}

const competitorsOf = oncePer((tool: Routed) => {
  const { catalog, operation } = tool;
  const own = routeOf(catalog, operation);
  const ends = endsOf(own);
  const values = tool.plan().parameters.map((parameter) => ({ parameter, value: ORDINARY }));
  const ordinary = readingsFor(tool, fillPath(splitTemplate(operation.path).path, values));
  const all = routesOf(catalog)(operation.method)
    .filter((route) => route.operation !== operation && isInReach(ends, route))
    .flatMap((route) => [route, ...route.shorter()])
    .map((route): Competitor => {
      const taken = ordinary.filter((reading) => matches(route, reading));
      return {
        route,
        tool: toolsOf(catalog).get(route.operation),
        isFallback: taken.some((reading) => matches(own, reading)),
        formatLengths: taken.filter((reading) => !matches(own, reading)).map(({ length }) => length),
      };
    });
  // Nearly every call has the shape of its template, and few routes can share that.
  const sameShape = all.filter(({ route, isFallback }) => !isFallback && mayShareShape(own, route));
  return { own, all, sameShape };
});

function mayShareShape(own: Route, route: Route): boolean {
  if (route.segments.length !== own.segments.length)
    return route.segments.length < own.segments.length && route.catchAlls().length > 0;
  return own.segments.every((literals, at) => literals.length > 1 || fits(literals[0] ?? '', route.segments[at] ?? []));
}

/**
 * How many segments each of the tool's own takes up once it is decoded. Documents seldom say which placeholders take
 * slashes (FastAPI writes `{path:path}` as `{path}`), so another route's in the same place may take as many.
 */
function widthsOf({ operation }: Routed, values: Given[]): Map<number, number> {
  const widths = new Map<number, number>();
  for (const { parameter, value } of values) {
    if (parameter.in !== 'path') continue;
    const text = fullyDecoded(expand(parameter, value, verbatim));
    const added = text.split('/').filter(Boolean).length - 1;
    if (added < 1) continue;
    for (const at of positionsOf(operation, [parameter.name])) widths.set(at, (widths.get(at) ?? 1) + added);
  }
  return widths;
}

/** Few routers let a placeholder be empty, but for the end of a catch-all. */
function surelyTakes(route: Route, reading: string[]): boolean {
  const empty = reading.findIndex((segment, at) => {
    const literals = route.segments[at] ?? [];
    return segment === '' || (literals.length > 1 && segment === literals.join(''));
  });
  const isFilled =
    empty === -1 || (empty === reading.length - 1 && route.catchAlls().includes(route.segments.length - 1));
  return isFilled && matches(route, reading);
}

/** Each competing route that some server would route the path to. */
function* routesReached(tool: Routed, path: string, values: Given[]): Generator<Competitor> {
  const { own, all, sameShape } = competitorsOf(tool);
  if (all.length === 0) return;
  if (fullyDecoded(path).split('/').length > MAX_SEGMENTS + 1) {
    throw new Refusal(`A path may have ${MAX_SEGMENTS} segments once decoded. Give values with fewer slashes.`);
  }
  const allWidths = once(() => widthsOf(tool, values));
  // A slash in a value of one segment moves the literals after it, whatever happens to stand in their place.
  const shifts = path.includes('%') && [...allWidths().keys()].some((at) => !own.catchAlls().includes(at));
  // A servlet drops what follows a `;`: a whole segment, or the ending that tells `{id}.json` from `{id}`.
  const mayBeCut = fullyDecoded(path).includes(';');
  const readings = readingsFor(tool, path);
  const [asSent = []] = readings;
  for (const reading of readings) {
    const { length } = reading;
    const isDecoded = !reading.some((segment) => /[/\\]|%(2f|5c)/.test(segment));
    const isShifted = shifts && (isDecoded || reading.slice(0, -1).some((segment, at) => segment !== asSent[at]));
    const isOwn = !isShifted && surelyTakes(own, reading);
    if (isOwn && length === own.segments.length) {
      yield* sameShape.filter(({ route, formatLengths }) => !formatLengths.includes(length) && matches(route, reading));
      continue;
    }
    const widths = isDecoded ? allWidths() : undefined;
    const isIntact = !mayBeCut && !isShifted;
    // A server tries the tool's own route before a fallback, so it never takes that route's ending for a format.
    const droppedAsFormat = isIntact && !reading.at(-1)?.endsWith(own.segments.at(-1)?.at(-1) ?? '');
    yield* all.filter(({ route, isFallback, formatLengths }) => {
      if (isIntact && formatLengths.includes(length)) return false;
      if (isFallback) return !isOwn && !droppedAsFormat && matches(route, reading);
      return matches(route, reading, formatLengths.length > 0 ? undefined : widths);
    });
  }
}

/** A text for each thing that `fixed` and `omit` do to a tool. What the whole source omits, every tool refuses. */
const pinsOf = oncePer((tool: Tool): string[] => {
  const entries = tool.pins().applied.filter(({ specific, pin }) => specific || pin.kind === 'fixed');
  // A path value holds only in its place.
  const places = tool
    .plan()
    .parameters.filter((parameter) => parameter.in === 'path' && parameter.value.from === 'fixed')
    .map(({ name }) => `${name} at ${positionsOf(tool.operation, [name])}`);
  return [...entries.map(({ key, pin }) => JSON.stringify([key, pin])), ...places];
});

const writingMethods = oncePer(
  ({ operations }: Catalog) => new Set(operations.flatMap(({ safe, method }) => (safe ? [] : answeredMethods(method)))),
);

/** Refuses a filled path that leads to an operation which this caller lacks, from a read to a write, or round a pin. */
export function refuseHiddenRoute(tool: Tool, path: string, values: Given[], allows: CallContext['allows']): void {
  const { safe, method } = tool.operation;
  const mayWrite = safe && writingMethods(tool.catalog).has(method);
  if (!allows && !mayWrite && tool.catalog.skipped.length === 0 && !hasPins(tool.catalog.settings)) return;
  refuseGuarded(tool, path, routesReached(tool, path, values), allows);
}

function refuseGuarded(tool: Tool, path: string, reached: Iterable<Competitor>, allows: CallContext['allows']): void {
  const refusal = (owner: string) =>
    new Refusal(`The path ${path.slice(0, 200)} belongs to ${owner}. Check the path arguments.`);
  let pinned: Tool | undefined;
  for (const { tool: other } of reached) {
    if (!other || allows?.(other) === false) throw refusal('another operation, which is not available here');
    if (tool.operation.safe && !other.operation.safe)
      throw refusal(`the tool \`${other.name}\`, which may change data`);
    if (pinsOf(other).some((pin) => !pinsOf(tool).includes(pin))) pinned = other;
  }
  if (pinned) throw refusal(`the tool \`${pinned.name}\`, which has other fixed or omitted arguments`);
}

const shortened = oncePer((tool: Tool) =>
  memoize(
    (path): Routed => ({ catalog: tool.catalog, operation: { ...tool.operation, path }, plan: () => tool.plan() }),
  ),
);

/** As `refuseHiddenRoute`, for a path without its optional end. That may be no other operation's, served or not. */
export function refuseOtherRoute(
  tool: Tool,
  template: string,
  path: string,
  values: Given[],
  allows: CallContext['allows'],
): void {
  const short = shortened(tool)(template);
  const reached = [...routesReached(short, path, values)];
  const isFixed = tool.plan().parameters.some((each) => each.optionalSegment && each.value.from === 'fixed');
  const readings = readingsFor(short, path);
  // Another route's own last segment may be optional too.
  const takes = (route: Route) => readings.some((each) => matches(route, each) || matches(route, [...each, '']));
  // The GET of a HEAD's own path is the same route.
  const isOwn = (other: Competitor) => other.tool?.operation.path === tool.operation.path;
  // A slash in an earlier value could fill the segment that a setting keeps empty.
  const isTaken =
    competitorsOf(short).all.some((other) => !isOwn(other) && takes(other.route)) ||
    (isFixed && reached.some((other) => other.tool === tool));
  if (isTaken) {
    throw new Refusal(
      `The shorter path ${path.slice(0, 200)} may belong to another operation. Give every path argument, or call that operation's own tool.`,
    );
  }
  refuseGuarded(tool, path, reached, allows);
}
