import { expect, test } from 'vitest';
import { ERAS, textOf } from './support/clients.ts';
import { client, http, post } from './support/gateway.ts';
import { script, serveArguments, slowApi, TARGETS, until } from './support/slow-calls.ts';

const call = (params) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
const direct = (id: string) => ({ name: 'item_post', arguments: { id } });

// One test, so that all of it waits for the first progress together.
test('slow calls and scripts send progress on every server, and a shutdown waits for them', async () => {
  const api = await slowApi();
  const addresses: any[] = await Promise.all(Object.values(TARGETS).map((start) => start(api)));
  const callers = await Promise.all(
    addresses.flatMap((address) => ERAS.map(async (era) => ({ era, caller: await client(address, era) }))),
  );
  const heard = new Map<string, unknown>();
  const results = callers.flatMap(({ era, caller }, at) =>
    [script(`${at}`), direct(`${at}-direct-slow`)].map((params) => {
      const options = {
        onprogress: (progress) => heard.has(`${at} ${params.name}`) || heard.set(`${at} ${params.name}`, progress),
      };
      return era === 'legacy' ? caller.callTool(params, undefined, options) : caller.callTool(params, options);
    }),
  );
  const stopping = await http(serveArguments(api));
  const urls = [stopping.url, ...addresses.flatMap(({ url }) => url ?? [])];
  const withoutToken = await Promise.all(urls.map((url, at) => post(url, {}, call(direct(`${at}-plain-slow`)))));
  await until(() => heard.size).toBe(results.length);
  for (const progress of heard.values()) expect(progress).toMatchObject({ progress: 10, message: 'Running for 10 s' });

  const stopped = stopping.stop();
  await stopping.waitFor(/draining/);
  api.answer();
  for (const result of await Promise.all(results)) expect(textOf(result)).toMatch(/^"done"$|200 OK/);
  for (const response of withoutToken) {
    expect(response.headers.get('content-type')).toBe('text/event-stream');
    expect(await response.text()).toMatch(/^(: keepalive\n\n)+event: message\ndata: \{.*200 OK.*\}\n\n$/);
  }
  expect(await stopped).toBe(0);

  for (const url of urls.slice(1)) {
    const quick = await post(url, {}, call({ ...direct('quick'), _meta: { progressToken: 1 } }));
    expect(quick.headers.get('content-type')).toBe('application/json');
  }
}, 120_000);
