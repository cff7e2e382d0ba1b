// A curated API, generated changes to its document, and a judge that knows only what a client and the API see.
import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import fc from 'fast-check';
import { jsonBody, object, parametersOf, query, string } from '../../lib/document/document.fixture.ts';
import { createServer } from '../../lib/mcp/server.ts';
import { createNodeGateway } from '../../lib/node/gateway.ts';
import { listAll } from './clients.ts';
import type { Loopback } from './loopback.ts';

const FIXED = 'acme';
const CHOSEN = 'chosen';
/** Ends the name of whatever is renamed. */
const NEXT = 'Next';

const route = (key: string, id: string | undefined, tag: string, more = {}) => {
  const [method, path] = key.split(' ');
  return { method, path, id, tag, query: [], fields: [], ...more };
};

const ROUTES = [
  route('get /orders', 'listOrders', 'orders', { query: ['tenant', 'debug', 'limit'] }),
  route('post /orders', 'createOrder', 'orders', { fields: ['team', 'sku'] }),
  route('get /orders/{id}', 'getOrder', 'orders', { query: ['debug'] }),
  route('delete /orders/{id}', 'deleteOrder', 'orders'),
  route('get /orders/export', 'exportOrders', 'admin'),
  route('get /customers', 'listCustomers', 'customers', { query: ['tenant'] }),
  route('get /customers/reset', 'resetCustomers', 'admin'),
  route('get /shops/{tenant}/items/{item}', 'getItem', 'shops'),
  route('post /search', 'search', 'shops', { fields: ['text'] }),
  route('get /health', undefined, 'shops'),
];

const DECISIONS = [
  { exclude: ['deleteOrder'] },
  { exclude: ['tag:admin'] },
  { exclude: ['GET /orders/export'] },
  { include: ['tag:orders', 'list*', 'getItem'] },
  { readOnly: true },
  { reads: ['search'] },
  { writes: ['resetCustomers'] },
  { fixed: { tenant: FIXED } },
  { omit: ['debug'] },
  { operations: { createOrder: { fixed: { 'body.team': FIXED } } } },
];

const renamed = (names: string[]) => names.map((name, at) => (at === 0 ? name + NEXT : name));

/** Each gives the operations that take the place of `one`. `other` is another of the same document. */
const CHANGES = {
  add: (one) => [one, { ...one, id: `${one.id}Too`, path: `${one.path}/more`, isTouched: true }],
  addInReach: (one) => [one, route('get /orders/purge', 'purgeOrders', 'orders', { isTouched: true })],
  addWithItsName: (one) => [{ ...one, path: `/twin${one.path}`, isTouched: true }, one],
  remove: () => [],
  renameId: (one) => [{ ...one, id: `${one.id ?? 'named'}${NEXT}`, isTouched: true }],
  dropId: (one) => [{ ...one, id: undefined, isTouched: true }],
  takeId: (one, other) => [{ ...one, id: other.id, isTouched: true }],
  retag: (one, other) => [{ ...one, tag: other.tag, isTouched: true }],
  move: (one) => [{ ...one, path: `/v2${one.path}`, isTouched: true }],
  takeRoute: (one, other) => [{ ...other, id: one.id, tag: one.tag, isTouched: true }],
  changeMethod: (one) => [{ ...one, method: one.method === 'get' ? 'post' : 'get', isTouched: true }],
  markAsWrite: (one) => [{ ...one, writes: true, isTouched: true }],
  renameParameter: (one) => [{ ...one, query: renamed(one.query), isTouched: true }],
  renameField: (one) => [{ ...one, fields: renamed(one.fields), isTouched: true }],
  renamePlaceholder: (one) => [{ ...one, path: one.path.replace('}', `${NEXT}}`), isTouched: true }],
  swapPlaceholders: (one) => [{ ...one, path: one.path.replace(/(\{\w+\})(.*)(\{\w+\})/, '$3$2$1'), isTouched: true }],
  changeServer: (one) => [{ ...one, server: '/elsewhere', isTouched: true }],
  describe: (one) => [{ ...one, summary: 'Now described' }],
};

function changed(routes, { kind, at, otherAt }) {
  const [one, other] = [routes[at % routes.length], routes[otherAt % routes.length]];
  const made = CHANGES[kind](one, other);
  const isReplaced = (old) => made.some((each) => each.method === old.method && each.path === old.path);
  return routes.flatMap((each) => (each === one ? made : isReplaced(each) ? [] : [each]));
}

function documentOf(routes, origin: string, version: string) {
  const paths = {};
  for (const { method, path, id, tag, summary, writes, server, ...inputs } of routes) {
    const properties = Object.fromEntries(inputs.fields.map((name) => [name, string]));
    const operation = {
      operationId: id,
      summary,
      tags: [tag],
      servers: server && [{ url: origin + server }],
      'x-mcp': writes && { annotations: { readOnlyHint: false } },
      parameters: [...parametersOf(path), ...inputs.query.map((name) => query(name))],
      requestBody: inputs.fields.length > 0 && method !== 'get' ? jsonBody(object(properties)) : undefined,
      responses: { 200: { description: 'OK' } },
    };
    paths[path] = { ...paths[path], [method]: operation };
  }
  return JSON.parse(
    JSON.stringify({ openapi: '3.0.3', info: { title: 'Shop', version }, servers: [{ url: origin }], paths }),
  );
}

function settingsOf(decisions) {
  const exclude = decisions.flatMap((decision) => decision.exclude ?? []);
  return Object.assign({}, ...decisions, exclude.length > 0 && { exclude });
}

const place = fc.nat(ROUTES.length - 1);
const change = fc.record({ kind: fc.constantFrom(...Object.keys(CHANGES)), at: place, otherAt: place });

/** `versionsOf` turns one into documents. */
export const changingApi = fc.record({
  settings: fc.subarray(DECISIONS).map(settingsOf),
  changes: fc.array(change, { minLength: 1, maxLength: 4 }),
});

/** Two versions whose server is `origin`, and the ordinary requests of the operations that no change has touched. */
export function versionsOf(changes, origin: string) {
  const routes = changes.reduce(changed, ROUTES);
  return {
    before: documentOf(ROUTES, origin, '1'),
    after: documentOf(routes, origin, '2'),
    untouched: routes
      .filter(({ isTouched }) => !isTouched)
      .map(({ method, path }) => `${method.toUpperCase()} ${path}`),
  };
}

function argumentsFor({ properties = {} }) {
  const entries = Object.entries<any>(properties).filter(([name]) => name !== 'select');
  return Object.fromEntries(entries.map(([name, schema]) => [name, schema.properties ? argumentsFor(schema) : CHOSEN]));
}

/** Calls every listed tool with every argument, then tries to steer each to the routes that `document` spells out. */
export async function observe(client, api: Loopback, document) {
  const send = async (name: string, args) => {
    const count = api.seen.length;
    await client.callTool({ name, arguments: args });
    return api.seen.slice(count).map(({ method, url, body }) => {
      const { pathname, searchParams } = new URL(url, api.origin);
      const values = { ...Object.fromEntries(searchParams), ...JSON.parse(String(body) || '{}') };
      return { route: `${method} ${pathname}`, values };
    });
  };
  const literal = Object.entries<any>(document.paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const tools = {};
  const steered: string[] = [];
  for (const { name, inputSchema, annotations } of await listAll(client)) {
    const args = argumentsFor(inputSchema);
    const [request] = await send(name, args);
    tools[name] = { ...request, reads: annotations.readOnlyHint };
    const argument = Object.keys(args).find((key) => key.startsWith('id'));
    for (const value of argument ? ['export', 'purge', '../customers/reset'] : []) {
      for (const { route } of await send(name, { ...args, [argument]: value }))
        if (literal.includes(route)) steered.push(route);
    }
  }
  return { tools, steered };
}

export async function observeCatalog(catalog, api: Loopback) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await createServer(createNodeGateway([{ catalog }]), { credentials: () => undefined }).connect(far);
  await client.connect(near);
  return observe(client, api, catalog.document).finally(() => client.close());
}

/** All that `after` serves and `before` did not. Both come from `observe`. */
export function newlyServed(before, after): string[] {
  const routes = Object.values<any>(after.tools).map(({ route }) => route);
  const ofTools = Object.entries<any>(after.tools).flatMap(([name, now]) => {
    const was = before.tools[name];
    if (!was) return `${name} is new`;
    const earlierValue = (key: string) => was.values[key.replaceAll(NEXT, '')];
    return [
      ...(now.route === was.route ? [] : [`${name} sends ${now.route}, not ${was.route}`]),
      ...(now.reads === was.reads ? [] : [`${name} changed between read and write`]),
      ...Object.keys(was.values).flatMap((key) =>
        was.values[key] === FIXED && now.values?.[key] !== FIXED ? `${name} no longer fixes ${key}` : [],
      ),
      ...Object.keys(now.values ?? {}).flatMap((key) =>
        now.values[key] === CHOSEN && earlierValue(key) !== CHOSEN ? `${name} lets the caller choose ${key}` : [],
      ),
    ];
  });
  return [...ofTools, ...after.steered.flatMap((route) => (routes.includes(route) ? [] : `${route} can be reached`))];
}
