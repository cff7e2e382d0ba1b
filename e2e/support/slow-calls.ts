import { expect, onTestFinished } from 'vitest';
import { commandOf } from './cli.ts';
import type { Address } from './clients.ts';
import { closing, folder, http } from './gateway.ts';
import { sendJson, startLoopback } from './loopback.ts';
import { itemsDocument, startPlayground } from './playground.ts';

export const SETTINGS = { disclosure: 'code' };

/** An API that holds each write until `answer` is called, and notes the ones whose caller hung up. */
export async function slowApi() {
  const held = new Map<string, any>();
  const dropped: string[] = [];
  const api = await startLoopback(({ url }, response) => {
    if (!url.includes('slow')) return sendJson(response, { ok: true });
    held.set(url, response);
    response.on('close', () => response.writableEnded || dropped.push(url));
  });
  const answer = () => held.forEach((response) => void sendJson(response, { ok: true }));
  return closing({ ...api, held, dropped, answer, urls: () => api.seen.map(({ url }) => url).sort() });
}

export function serveArguments({ origin }) {
  const document = folder({ 'openapi.json': itemsDocument(origin) }).file('openapi.json');
  return ['serve', document, '--settings', JSON.stringify(SETTINGS)];
}

export async function hosted({ origin, host }, env = {}) {
  const playground = await startPlayground(env, ['--allow-host', host]);
  onTestFinished(async () => void (await playground.stop()));
  return { url: (await playground.endpoint(itemsDocument(origin), SETTINGS)).url };
}

export const TARGETS: Record<string, (api) => Promise<Address>> = {
  stdio: async (api) => commandOf(serveArguments(api)),
  'serve --http': async (api) => ({ url: (await http(serveArguments(api))).url }),
  hosted,
};

export const script = (who: string) => ({
  name: 'run_code',
  arguments: {
    code: `await tools.item_post({ id: '${who}-slow' }).catch(() => {}); await tools.item_post({ id: '${who}-next' }); return 'done'`,
  },
});
export const until = (read: () => unknown) => expect.poll(read, { timeout: 20_000 });
