import { asDouble, isExact } from '../../base/exact-json.ts';
import { objectOf } from '../../base/json.ts';
import { unquoted } from '../../call/arguments/json-text.ts';
import type { HttpRequest, HttpResponse } from '../../call/transport.ts';
import { COLOURS, idOf, LIGHTHOUSES, logbookOf, postcardOf } from './lighthouses.ts';
import { DEMO_KEY } from './origin.ts';

const PAGE_SIZE = 5;

function json(status: number, value: unknown, headers?: Record<string, string>): HttpResponse {
  const body = new TextEncoder().encode(JSON.stringify(value));
  return { status, headers: { 'content-type': 'application/json', ...headers }, body };
}

function problem(status: number, message: string): HttpResponse {
  return json(status, { message });
}

function list(url: URL): HttpResponse {
  const { colour, limit, after } = Object.fromEntries(url.searchParams);
  const rest = LIGHTHOUSES.slice(LIGHTHOUSES.findIndex(({ id }) => id === after) + 1).filter(
    (lighthouse) => !colour || lighthouse.colour === colour,
  );
  const lighthouses = rest.slice(0, Math.max(1, Number(limit) || PAGE_SIZE));
  const next = lighthouses.length < rest.length ? lighthouses.at(-1)?.id : undefined;
  if (!next) return json(200, { lighthouses, next: null });
  url.searchParams.set('after', next);
  return json(200, { lighthouses, next }, { link: `<${url}>; rel="next"` });
}

function create({ body }: HttpRequest): HttpResponse {
  const { name, colour, height: given, signal } = objectOf(typeof body === 'string' ? unquoted(body) : undefined);
  const height = isExact(given) ? asDouble(given) : given;
  if (
    typeof name !== 'string' ||
    !name.trim() ||
    typeof height !== 'number' ||
    !COLOURS.some((one) => one === colour)
  ) {
    return problem(422, `A lighthouse needs a name, a height and a colour (${COLOURS.join(', ')}).`);
  }
  const id = idOf(name);
  const namesake = LIGHTHOUSES.find((lighthouse) => lighthouse.id === id);
  if (namesake) return problem(422, `There is already a lighthouse named ${namesake.name}.`);
  return json(201, { id, name, colour, height, signal });
}

function read(request: HttpRequest, id: string, part: string | undefined): HttpResponse {
  if (part === 'logbook' && request.headers['x-keeper-key'] !== DEMO_KEY) return problem(401, 'The logbook is locked.');
  const lighthouse = LIGHTHOUSES.find((one) => one.id === id);
  if (!lighthouse) return problem(404, `No lighthouse has the id ${id}.`);
  if (part === 'postcard')
    return { status: 200, headers: { 'content-type': 'image/png' }, body: postcardOf(lighthouse) };
  return json(200, part === 'logbook' ? { entries: logbookOf(lighthouse) } : lighthouse);
}

/** The API that DEMO_DOCUMENT describes. It keeps no state. */
export function answerDemo(request: HttpRequest): HttpResponse {
  const url = new URL(request.url);
  const [route, id, part] = /^\/lighthouses(?:\/([^/]+)(?:\/(postcard|logbook))?)?$/.exec(url.pathname) ?? [];
  if (!route) return problem(404, `The demo API has no ${url.pathname}.`);
  if (request.method === 'GET') return id ? read(request, id, part) : list(url);
  if (request.method === 'POST' && !id) return create(request);
  return json(405, { message: `The demo API cannot ${request.method} this.` }, { allow: id ? 'GET' : 'GET, POST' });
}
