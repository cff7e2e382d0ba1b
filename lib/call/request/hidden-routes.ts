import type { Catalog, Operation, Tool } from '../../mapping/catalog.ts';
import { oncePer } from '../../mapping/once.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import { encodeLiteral, PLACEHOLDER, splitTemplate } from './path.ts';

interface Route {
  operation: Operation;
  /** Absent when the operation was skipped or excluded. */
  tool?: Tool;
  /** For each segment, the literal texts around its placeholders. */
  segments: string[][];
  /** How much of the path is literal. Of two templates that match, a server takes the more literal. */
  weight: number;
}

interface Rivals {
  routes: Route[];
  /** The first segment that the tool's own values may stretch, or -1. */
  stretch: number;
}

/** Servers may decode a path and ignore its case and final slash before they route it. */
function normalised(encoded: string): string {
  const ascii = encoded.replace(/%(?!2f)[0-7][\da-f]/gi, decodeURIComponent);
  return ascii.toLowerCase();
}

function segmentsOf(path: string): string[] {
  return path.replace(/\/$/, '').split('/');
}

function routeOf(operation: Operation, tool?: Tool): Route {
  const segments = segmentsOf(splitTemplate(operation.path).path).map((segment) =>
    segment.split(PLACEHOLDER).flatMap((piece, index) => (index % 2 ? [] : normalised(encodeLiteral(piece)))),
  );
  return { operation, tool, segments, weight: segments.map((texts) => texts.join('')).join('/').length };
}

const routesOf = oncePer((catalog: Catalog): Route[] => [
  ...catalog.skipped.map(({ operation }) => routeOf(operation)),
  ...catalog.tools.map((tool) => routeOf(tool.operation, tool)),
]);

const rivalsOf = oncePer((tool: Tool) => findRivals(tool, routesOf(tool.catalog)));

/** The routes that some value could turn this tool's path into. */
function findRivals(tool: Tool, candidates: Route[]): Rivals {
  const { method, path } = tool.operation;
  const self = routeOf(tool.operation);
  const stretching = tool.plan().parameters.filter((parameter) => parameter.multiSegment);
  const stretch = segmentsOf(path).findIndex((segment) => stretching.some(({ name }) => segment.includes(`{${name}}`)));
  const fixedPart = stretch === -1 ? self.segments : self.segments.slice(0, stretch);
  const routes = candidates.filter(
    ({ operation, segments, weight }) =>
      (operation.method === method || (method === 'HEAD' && operation.method === 'GET')) &&
      (weight > self.weight || segments.length > self.segments.length) &&
      (stretch !== -1 || segments.length === self.segments.length) &&
      fixedPart.every((own, at) => own.length > 1 || fits(own[0] ?? '', segments[at] ?? [])),
  );
  return { routes, stretch };
}

/** The skipped operations that a server must know of to refuse their routes. */
export function skippedInReach({ tools, skipped }: Catalog): Set<Operation> {
  const candidates = skipped.map(({ operation }) => routeOf(operation));
  const templated = skipped.length > 0 ? tools.filter(({ operation }) => operation.path.includes('{')) : [];
  return new Set(templated.flatMap((tool) => findRivals(tool, candidates).routes.map(({ operation }) => operation)));
}

/** Whether a text is these literals with at least one character between each two. */
function fits(text: string, literals: string[]): boolean {
  const first = literals[0] ?? '';
  const last = literals.at(-1) ?? '';
  if (literals.length < 2) return text === first;
  if (!text.startsWith(first) || !text.endsWith(last)) return false;
  let end = first.length;
  for (const literal of literals.slice(1, -1)) {
    const found = text.indexOf(literal, end + 1);
    if (found === -1) return false;
    end = found + literal.length;
  }
  return end < text.length - last.length;
}

/** A rival's placeholder in the same place as the tool's multi-segment one is taken to stretch as well. */
function lands(segments: string[], route: Route, stretch: number): boolean {
  const extra = segments.length - route.segments.length;
  if (extra < 0 || (extra > 0 && (route.segments[stretch]?.length ?? 0) < 2)) return false;
  return route.segments.every((literals, at) => {
    const start = at > stretch ? at + extra : at;
    return fits(segments.slice(start, start + 1 + (at === stretch ? extra : 0)).join('/'), literals);
  });
}

/** Refuses a filled path that is the route of an operation which this caller does not have. */
export function refuseHiddenRoute(tool: Tool, path: string, allows: CallContext['allows']): void {
  if (!allows && tool.catalog.skipped.length === 0) return;
  const rivals = rivalsOf(tool);
  if (rivals.routes.length === 0) return;
  const segments = segmentsOf(normalised(path));
  const isHidden = (route: Route) => !route.tool || allows?.(route.tool) === false;
  if (rivals.routes.some((route) => lands(segments, route, rivals.stretch) && isHidden(route))) {
    throw new Refusal(
      `The path ${path.slice(0, 200)} belongs to another operation, which is not available here. Check the path arguments.`,
    );
  }
}
