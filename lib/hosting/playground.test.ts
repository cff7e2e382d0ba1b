import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folderWith } from '../../e2e/support/cli.ts';
import { startPlayground } from './playground.ts';

// Next's own custom server, which is what takes over upgrades, without the build that it would load.
vi.mock('next', async (original) => {
  const { default: next } = await original<typeof import('next')>();
  const init = {
    requestHandler: async (_, outgoing) => outgoing.end('the page'),
    upgradeHandler: (_, socket) => socket.end('HTTP/1.1 500 Taken over\r\n\r\n'),
  };
  return { default: (options) => Object.assign(next(options), { init, prepare: async () => {} }) };
});

test("a request that offers h2c, as Java's client sends, is answered after a page has been served", async () => {
  const folder = folderWith({ '.next/BUILD_ID': 'test' });
  onTestFinished(folder.remove);
  const playground = await startPlayground(
    { host: '127.0.0.1', port: 0, allowHosts: [], page: { root: folder.path, dev: false } },
    { TOOLWRIGHT_DATA_DIR: folder.path, TOOLWRIGHT_LOG_LEVEL: 'error', NODE_ENV: 'test' },
  );
  onTestFinished(async () => void (await playground.stop(0)));
  const { port } = new URL(playground.address);
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
  const get = (path: string) =>
    new Promise((resolve, reject) =>
      request({ host: '127.0.0.1', port, path, headers, agent: false }, (answer) => resolve(text(answer)))
        .on('error', reject)
        .end(),
    );

  expect(await get('/')).toBe('the page');
  expect(await get('/api/health')).toBe('{"status":"ok"}');
});
