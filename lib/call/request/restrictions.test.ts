import busboy from 'busboy';
import { parse as parseCookies } from 'cookie';
import fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import findMyWay from 'find-my-way';
import { match } from 'path-to-regexp';
import qs from 'qs';
import { expect, test } from 'vitest';
import { pruneDocument } from '../../export/prune/prune-document.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { callTool } from '../call-tool.ts';
import { recordingTransport } from '../transport.fixture.ts';

// Generated documents, settings and arguments. What goes out is judged by other people's routers and decoders.

const ORIGIN = 'https://api.test';
const documentOf = (paths) => ({
  openapi: '3.2.0',
  info: { title: 'T', version: '1' },
  servers: [{ url: ORIGIN }],
  paths,
});
const oneOf = fc.constantFrom;

/** The request that a call makes, if it makes one. */
async function requestOf(tool, args, context = {}) {
  const sent = [];
  await callTool(tool, args, { transport: recordingTransport(sent), ...context });
  return sent[0];
}

const WORDS = ['users', 'me', 'promote'];

/** `:` is a placeholder, with any literal after it, and `*` one that spans segments. */
const operations = fc.uniqueArray(
  fc.record({
    shape: fc
      .tuple(
        oneOf('users', 'users', ':'),
        fc.array(oneOf(...WORDS, ':', ':'), { maxLength: 3 }),
        oneOf([], [], [], [], ['*'], [':.json'], ['::promote']),
      )
      .map((parts) => parts.flat()),
    method: oneOf('get', 'get', 'head', 'post'),
    access: oneOf('served', 'served', 'pinned', 'excluded', 'hidden', 'deprecated'),
    declared: oneOf({}, {}, { allowReserved: true }, { description: 'URL-encoded' }, { required: false }),
  }),
  { minLength: 4, maxLength: 10, selector: ({ shape, method }) => `${method} ${shape.join('/').replace('*', ':')}` },
);

const pathValue = fc
  .tuple(
    oneOf('', '', '', '', '/', '%2e%2e/', '..;/'),
    fc.array(fc.tuple(oneOf(...WORDS, '7', '7', 'ME', '%6de'), oneOf('/', '/', '/', '//', '\\', '%2F', ';x/')), {
      maxLength: 2,
    }),
    oneOf(...WORDS, '7', 'Promote', ''),
    oneOf('', '', '', '/', ';x=1', '.json', '.json/', ':promote'),
  )
  .map((parts) => parts.flat(2).join(''));

/** `colon` is how a router writes a literal one after a placeholder. */
function spell(shape, placeholder, catchAll, colon = ':') {
  const segment = (part, name) =>
    part === '*' ? catchAll(name) : part[0] === ':' ? placeholder(name) + part.slice(1).replace(':', colon) : part;
  return `/${shape.map((part, at) => segment(part, `p${at}`)).join('/')}`;
}

const decodeOnce = (path: string) => qs.parse(`a=${path}`).a as string;

/** What a router is handed, after a server or a proxy or two. */
const FRONTS = [
  (path) => path,
  decodeOnce,
  (path) => decodeOnce(decodeOnce(path)),
  (path) => new URL(ORIGIN + decodeOnce(path)).pathname,
  (path) => new URL(ORIGIN + decodeOnce(path).replace(/;[^/]*/g, '')).pathname,
];

/** Each gives the operation that it would run. */
function routersFor(routes) {
  const fastify = [false, true].map((lenient) => {
    const router = findMyWay({
      caseSensitive: !lenient,
      ignoreTrailingSlash: lenient,
      ignoreDuplicateSlashes: lenient,
    });
    for (const route of routes)
      router.on(
        'GET',
        spell(
          route.shape,
          (name) => `:${name}`,
          () => '*',
          '(.+)::',
        ),
        () => {},
        route,
      );
    return (path) => router.find('GET', path)?.store;
  });
  // Express takes the first route that matches, so an app lists the more literal ones first.
  const rank = ({ shape }) =>
    shape.map((part) => ({ ':.json': 1, '::promote': 1, ':': 2, '*': 3 })[part] ?? 0).join('');
  const ordered = routes.toSorted((a, b) => rank(a).localeCompare(rank(b)));
  const express = ['', '{.:format}'].map((suffix) => {
    const tests = ordered.map((route) =>
      match(
        spell(
          route.shape,
          (name) => `:${name}`,
          (name) => `*${name}`,
          '\\:',
        ) + suffix,
      ),
    );
    return (path) => ordered.find((_, at) => tests[at](path));
  });
  return [...fastify, ...express];
}

/** The routes that answer a method. Most servers answer HEAD with the handler for GET, unless it has its own. */
function answering(routes, method) {
  const own = routes.filter((route) => route.method === method);
  const text = ({ shape }) => shape.join('/').replace('*', ':');
  const lent = routes.filter(
    (route) => method === 'head' && route.method === 'get' && !own.map(text).includes(text(route)),
  );
  return [...own, ...lent];
}

test('no request reaches a withheld route or goes round a fixed path value, from the whole document or from a pruned one', async () => {
  const counts = { sent: 0, refused: 0 };
  const calls = fc.array(fc.array(pathValue, { minLength: 5, maxLength: 5 }), { minLength: 6, maxLength: 6 });
  const property = fc.asyncProperty(
    operations,
    oneOf('exclude', 'include'),
    calls,
    async (routes, filter, valueLists) => {
      const [paths, chosen] = [{}, {}];
      for (const [index, { shape, method, access, declared }] of routes.entries()) {
        const parameters = shape.flatMap((part, at) =>
          WORDS.includes(part)
            ? []
            : { name: `p${at}`, in: 'path', required: true, 'x-multi-segment': part === '*', ...declared },
        );
        if (access === 'pinned' && parameters[0])
          chosen[`op${index}`] = { fixed: { [parameters[0].name]: `ours${index}` } };
        const path = spell(
          shape,
          (name) => `{${name}}`,
          (name) => `{${name}}`,
        );
        paths[path] = {
          ...paths[path],
          [method]: { operationId: `op${index}`, parameters, deprecated: access === 'deprecated' },
        };
      }
      const listed = routes.flatMap(({ access }, index) =>
        (access === 'excluded') === (filter === 'exclude') ? `op${index}` : [],
      );
      fc.pre(listed.length > 0);
      const settings = { [filter]: listed, deprecated: 'skip', operations: chosen } as any;
      const whole = createCatalog(documentOf(paths), settings);
      const pruned = createCatalog(pruneDocument({ catalog: whole, settings }), settings);
      const routeOf = (tool) => routes[Number(tool.name.slice(2))];
      const allows = (tool) => routeOf(tool).access !== 'hidden';
      const isClosed = (route) => !/served|pinned/.test(route.access) || `op${routes.indexOf(route)}` in chosen;

      for (const tool of whole.tools.filter(allows)) {
        const routers = routersFor(answering(routes, routeOf(tool).method));
        const reachedBy = (path) => FRONTS.flatMap((front) => routers.flatMap((route) => route(front(path)) ?? []));
        const open = tool.plan().parameters.filter(({ value }) => value.from === 'argument');
        const plain = await requestOf(tool, Object.fromEntries(open.map(({ name }) => [name, '7'])), { allows });
        const plainPath = tool.operation.path.replace(/\{\w+\}/g, '7');
        // Refusing everything would hold too.
        if (reachedBy(plainPath).every((route) => route === routeOf(tool))) expect(plain, plainPath).toBeDefined();
        for (const values of open.length > 0 ? valueLists : []) {
          const args = Object.fromEntries(open.map(({ name }, at) => [name, values[at]]));
          const request = await requestOf(tool, args, { allows });
          expect((await requestOf(pruned.byName.get(tool.name), args, { allows }))?.url).toBe(request?.url);
          counts[request ? 'sent' : 'refused']++;
          if (!request) continue;
          const path = request.url.slice(ORIGIN.length);
          expect(
            reachedBy(path).find((route) => route !== routeOf(tool) && isClosed(route)),
            `${tool.operation.key} sent ${path}`,
          ).toBeUndefined();
          // A path without its optional end is no other operation's, served or not.
          if (open.some(({ name, optionalSegment }) => optionalSegment && args[name] === ''))
            expect(routers.flatMap((route) => route(path) ?? []).filter((route) => route !== routeOf(tool))).toEqual(
              [],
            );
        }
      }
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 600 });
  expect(Math.min(counts.sent, counts.refused)).toBeGreaterThan(500);
}, 60_000);

const FIXED = 'ours';
const FORM = 'application/x-www-form-urlencoded';
const text = { type: 'string' };
const open = { type: 'object' };
const declaring = {
  type: 'object',
  properties: { tenant: text, org_id: text, note: text, meta: { properties: { team: text } } },
};

const hidden = { ...text, readOnly: true };
const readOnly = {
  type: 'object',
  properties: { tenant: hidden, org_id: hidden, note: text, other: {}, meta: { properties: { team: hidden } } },
};

const key = oneOf(
  ...[
    'tenant',
    'Tenant',
    'tenant[]',
    '[tenant]',
    'tenant[0]',
    'meta',
    'meta',
    'META',
    'team',
    'Team',
    'meta[team]',
    'meta.team',
  ],
  ...['org_id', 'orgId', 'Org-Id'],
  ...['note', 'note', 'note', 'other', 'other', 'other', 'filter'],
);
const leaf = oneOf('theirs', 'theirs', FIXED, null, '{"team":"theirs"}', ['theirs']);
const object = fc.dictionary(key, fc.oneof(leaf, fc.dictionary(key, leaf, { maxKeys: 2 })), {
  minKeys: 1,
  maxKeys: 2,
  noNullPrototype: true,
});

const pinOf = (prefix: string) =>
  fc
    .record({ name: oneOf('tenant', 'org_id', 'meta.team'), kind: oneOf('fixed', 'omit'), own: fc.boolean() })
    .map((pin) => {
      const entry = pin.kind === 'fixed' ? { fixed: { [prefix + pin.name]: FIXED } } : { omit: [prefix + pin.name] };
      return { ...pin, inBody: prefix !== '', settings: pin.own ? { operations: { act: entry } } : entry };
    });

const folded = (name: string) => name.toLowerCase().replace(/[_-]/g, '');

/** Every value under a dotted name, as a server finds it that ignores case and separators, reads lists item by item and parses JSON text. */
function valuesAt(value: any, path: string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  if (path.length === 0) return [value];
  if (typeof value === 'string') return /^[{[]/.test(value) ? valuesAt(JSON.parse(value), path) : [];
  return Object.entries(value ?? {}).flatMap(([name, member]) =>
    folded(name) === folded(path[0]) ? valuesAt(member, path.slice(1)) : [],
  );
}

const nested = (pairs) => qs.parse(pairs, { allowDots: true });

function partsOf({ headers, body }): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    const parts = [];
    busboy({ headers })
      .on('field', (name, value) => parts.push(nested({ [name]: value })))
      .on('file', (name, stream) => stream.on('data', (bytes) => parts.push(nested({ [name]: String(bytes) }))))
      .on('close', () => resolve(parts))
      .on('error', reject)
      .end(body);
  });
}

async function decodedBody(request): Promise<unknown> {
  const type = request.headers['content-type'] ?? '';
  if (type.startsWith('multipart/')) return partsOf(request);
  if (type === FORM) return nested(request.body);
  const value = type ? JSON.parse(Buffer.from(request.body).toString()) : undefined;
  if (!type.includes('patch')) return value;
  try {
    return jsonPatch.applyPatch({ meta: {}, note: { team: 'theirs' } }, [value].flat()).newDocument;
  } catch {
    return undefined;
  }
}

/** Each case runs with and without validation, as a POST or a PATCH. */
async function holds(cases: fc.Arbitrary<any>, decode: (request) => unknown) {
  const counts = { sent: 0, refused: 0 };
  const property = fc.asyncProperty(cases, fc.boolean(), oneOf('post', 'patch'), async (chosen, isChecked, method) => {
    const { pin, operation, args, validate = isChecked } = chosen;
    const document = documentOf({ '/things': { [method]: { operationId: 'act', ...operation } } });
    // So that a source-wide entry matches something, whatever `act` declares.
    document.paths['/other'] = {
      post: {
        parameters: ['tenant', 'org_id', 'meta.team'].map((name) => ({ name, in: 'query' })),
        requestBody: { content: { 'application/json': { schema: declaring } } },
      },
    };
    const tool = createCatalog(document, { ...pin.settings, validate }).byName.get('act');
    const request = tool && (await requestOf(tool, args));
    counts[request ? 'sent' : 'refused']++;
    if (!request) return;
    const found = valuesAt(await decode(request), pin.name.split('.'));
    expect(found.filter((value) => pin.kind === 'omit' || value !== FIXED)).toEqual([]);
  });
  await fc.assert(property, { seed: 13, numRuns: 2500 });
  expect(Math.min(counts.sent, counts.refused)).toBeGreaterThan(200);
}

test('no query or cookie carries another value for a fixed name, or any for an omitted one', async () => {
  const parameter = oneOf<any>(
    { name: 'filter', in: 'query', schema: open },
    { name: 'filter', in: 'query', schema: declaring },
    { name: 'filter', in: 'query', schema: text },
    { name: 'filter', in: 'query', schema: { type: 'array', items: declaring } },
    { name: 'meta', in: 'query', style: 'deepObject', explode: true, schema: open },
    { name: 'meta', in: 'query', style: 'deepObject', explode: true, schema: declaring.properties.meta },
    { name: 'meta', in: 'query', content: { 'application/json': { schema: open } } },
    { name: 'filter', in: 'cookie', schema: open },
    { name: 'filter', in: 'querystring', content: { [FORM]: { schema: open } } },
  );
  const cases = fc.tuple(pinOf(''), parameter, fc.boolean(), object).map(([pin, chosen, isDeclared, value]) => {
    const declared = { name: pin.name, in: chosen.in === 'cookie' ? 'cookie' : 'query', schema: text };
    // An operation's own entry must name something that it has.
    const parameters = isDeclared || pin.own ? [chosen, declared] : [chosen];
    return { pin, operation: { parameters }, args: { [chosen.name]: value } };
  });
  await holds(cases, ({ url, headers }) => [
    nested(new URL(url).search.slice(1)),
    ...(headers.cookie ?? '').split('; ').map((pair) => nested(parseCookies(pair))),
  ]);
}, 60_000);

test('no body carries another value for a fixed field, or any for an omitted one', async () => {
  const schema = oneOf<any>(open, declaring, { anyOf: [declaring, open] }, readOnly, {
    ...readOnly,
    additionalProperties: false,
  });
  const encoding = oneOf({}, { filter: { explode: true } }, { meta: { style: 'deepObject', explode: true } });
  const json = object.map((value) => JSON.stringify(value));
  const step = fc.record({
    op: oneOf('add', 'add', 'copy'),
    path: oneOf('/tenant', '/Tenant', '/meta', '/meta/team', '/meta/other', '/other', ''),
    from: oneOf('/note'),
    value: fc.oneof(leaf, object),
  });
  const file = (contentType?: string) => json.map((content) => ({ text: content, filename: 'a.json', contentType }));
  const bodies = fc.oneof(
    fc.tuple(oneOf('application/json', FORM, 'multipart/form-data'), fc.record({ schema, encoding }), object),
    fc.tuple(
      oneOf('application/json'),
      fc.oneof(schema, oneOf(text)).map((items) => ({ schema: { type: 'array', items } })),
      fc.oneof(fc.array(object, { maxLength: 2 }), object),
    ),
    fc.tuple(oneOf('application/json'), oneOf({}, { schema: text }), json),
    fc.tuple(oneOf('application/json', '*/*'), oneOf({ schema: { format: 'binary' } }), file('application/json')),
    fc.tuple(
      oneOf('application/json-patch+json'),
      oneOf({ schema: { type: 'array' } }, { schema: { type: 'array', items: open } }),
      fc.oneof(fc.array(step, { minLength: 1, maxLength: 2 }), step),
    ),
    fc.tuple(
      oneOf(FORM),
      oneOf({ schema: text }),
      object.map((value) => qs.stringify(value)),
    ),
    fc.tuple(oneOf('multipart/form-data'), fc.record({ schema }), fc.dictionary(oneOf('meta', 'other'), file())),
  );
  const cases = fc.tuple(pinOf('body.'), bodies).map(([pin, [type, media, body]]) => ({
    pin,
    operation: { requestBody: { required: true, content: { [type]: media } } },
    args: { body },
  }));
  await holds(cases, decodedBody);
}, 60_000);

const everywhere = async (request) => [nested(new URL(request.url).search.slice(1)), await decodedBody(request)];

test('a name that is pinned in the query holds in the body, and the reverse', async () => {
  const cases = fc
    .record({
      pin: fc.oneof(pinOf(''), pinOf('body.')),
      type: oneOf('application/json', FORM),
      schema: oneOf<any>(open, declaring),
      isDeclared: fc.boolean(),
      place: oneOf('body', 'filter', 'parameter'),
      value: object,
      single: oneOf('theirs', FIXED),
    })
    .map(({ pin, type, schema, isDeclared, place, value, single }) => {
      // A source-wide entry spares what an operation declares only in the other place.
      const hasTwin = pin.inBody
        ? isDeclared && (pin.own || schema === declaring)
        : isDeclared || pin.own || schema === declaring;
      const parameters = [
        { name: 'filter', in: 'query', schema: open },
        ...(hasTwin ? [{ name: pin.name, in: 'query', schema: text }] : []),
      ];
      const args = place === 'parameter' ? { [pin.name]: single } : { [place]: value };
      return { pin, operation: { parameters, requestBody: { content: { [type]: { schema } } } }, args };
    });
  await holds(cases, everywhere);
}, 60_000);

test('without validation, no undeclared argument or body carries a pinned name', async () => {
  const cases = fc
    .record({
      pin: fc.oneof(pinOf(''), pinOf('query:'), pinOf('body.')),
      type: oneOf(undefined, 'application/json', FORM),
      location: oneOf('query', 'header', 'cookie'),
      args: fc.oneof(object, fc.record({ body: object })),
    })
    .map(({ pin, type, location, args }) => {
      const isPlain = JSON.stringify(pin.settings).includes(`"${pin.name}"`);
      // A body may repeat a header's or a cookie's name, as it may with validation.
      const parameters = isPlain && pin.own ? [{ name: pin.name, in: args.body ? 'query' : location }] : [];
      const requestBody = type && { content: { [type]: { schema: open } } };
      return { pin, operation: { parameters, requestBody }, args, validate: false };
    });
  await holds(cases, everywhere);
}, 60_000);

/** What an API makes of a merge patch (RFC 7396, section 2). */
function mergePatch(target, patch) {
  if (typeof patch !== 'object' || patch === null || Array.isArray(patch)) return patch;
  const result = typeof target === 'object' && target !== null && !Array.isArray(target) ? { ...target } : {};
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) delete result[name];
    else result[name] = mergePatch(result[name], value);
  }
  return result;
}

test('no merge patch clears a fixed or omitted field, or what holds it', async () => {
  const counts = { sent: 0, refused: 0 };
  const stored = { tenant: FIXED, org_id: FIXED, meta: { team: FIXED } };
  const patch = fc.oneof(
    object,
    oneOf<any>(null, { meta: null }, { meta: [] }, { meta: { team: null } }, { tenant: null }),
  );
  const property = fc.asyncProperty(pinOf('body.'), fc.boolean(), patch, async (pin, validate, body) => {
    const meta = { type: 'object', ...declaring.properties.meta };
    const schema = { ...declaring, properties: { ...declaring.properties, meta } };
    const requestBody = { required: true, content: { 'application/merge-patch+json': { schema } } };
    const [tool] = createCatalog(documentOf({ '/things': { patch: { operationId: 'act', requestBody } } }), {
      ...pin.settings,
      validate,
    }).tools;
    const request = await requestOf(tool, { body });
    counts[request ? 'sent' : 'refused']++;
    if (request)
      expect(new Set(valuesAt(mergePatch(stored, JSON.parse(request.body)), pin.name.split('.')))).toEqual(
        new Set([FIXED]),
      );
  });
  await fc.assert(property, { seed: 13, numRuns: 1500 });
  expect(Math.min(counts.sent, counts.refused)).toBeGreaterThan(200);
}, 60_000);

test('no undeclared name reaches a withheld route, changes the method, or stands for a credential or a header', async () => {
  const GUARDED = ['acl', 'action', '_method', 'x-http-method-override', 'k_ey', 'access_token', 'x-tenant'];
  const spelling = oneOf<(name: string) => string>(
    (name) => name,
    (name) => name.toUpperCase(),
    (name) => `${name}[]`,
    (name) => `[${name}]`,
    (name) => name.replace('_', '.'),
    (name) => name.replace('_', ' '),
    (name) => name.replace('a', '%61'),
  );
  const name = fc.oneof(
    fc.tuple(oneOf(...GUARDED), spelling).map(([each, spell]) => spell(each)),
    oneOf('other', 'Host', 'Transfer-Encoding', 'a&acl', 'a=b;acl'),
  );
  const value = oneOf<any>('DELETE', ['DELETE'], { a: 'DELETE' }, 'a&acl=', 'a#');
  const document = {
    ...documentOf({
      '/things?action=list': { post: { operationId: 'act', parameters: [{ name: 'q', in: 'query', schema: text }] } },
      '/things?action=drop': { post: { operationId: 'drop' } },
      '/things#acl': { post: { operationId: 'acl' } },
    }),
    components: {
      securitySchemes: { key: { type: 'apiKey', in: 'query', name: 'k_ey' }, user: { type: 'http', scheme: 'bearer' } },
    },
  };
  const settings = { validate: false, exclude: ['drop', 'acl'], headers: { 'X-Tenant': FIXED } };
  const whole = createCatalog(document, settings);
  const pruned = createCatalog(pruneDocument({ catalog: whole, settings }), settings);
  const plain = await requestOf(whole.tools[0], {});
  const counts = { sent: 0, refused: 0 };
  const property = fc.asyncProperty(name, value, oneOf('argument', 'q', 'body'), async (chosen, given, place) => {
    const args = place === 'argument' ? { [chosen]: given } : { [place]: { [chosen]: given } };
    const request = await requestOf(whole.tools[0], args);
    expect(await requestOf(pruned.tools[0], args)).toEqual(request);
    counts[request ? 'sent' : 'refused']++;
    if (!request) return;
    const { action, ...query } = qs.parse(new URL(request.url).search.slice(1));
    const names = Object.keys({ ...query, ...qs.parse(JSON.parse(request.body ?? '{}')) });
    // PHP reads a dot or a space in a name as `_`.
    expect(names.filter((each) => GUARDED.includes(each.toLowerCase().trim().replace(/[. ]/g, '_')))).toEqual([]);
    const { 'content-type': _, ...headers } = request.headers;
    expect([action, headers]).toEqual(['list', plain.headers]);
  });
  await fc.assert(property, { seed: 13, numRuns: 1500 });
  expect(Math.min(counts.sent, counts.refused)).toBeGreaterThan(200);
}, 60_000);
