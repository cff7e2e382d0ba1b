import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseText } from '../lib/document/parse.ts';
import { DEMO_DOCUMENT } from '../lib/samples/demo/document.ts';

const MESSAGES = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'build', version: '1' } },
  },
  { method: 'notifications/initialized' },
  { id: 2, method: 'tools/list' },
];

/** V8 caches only the functions that have run, so this serves the demo API once and saves what was compiled. */
export async function writeCodeCaches(launcher: string): Promise<void> {
  const directory = mkdtempSync(join(tmpdir(), 'toolwright-build-'));
  const [document, driver] = [join(directory, 'demo.json'), join(directory, 'driver.mjs')];
  writeFileSync(document, JSON.stringify((await parseText(DEMO_DOCUMENT)).value));
  writeFileSync(
    driver,
    `import { renameSync, writeFileSync } from 'node:fs';
    import { compiled } from ${JSON.stringify(pathToFileURL(launcher).href)};
    process.on('exit', () => {
      for (const [path, script] of compiled) {
        writeFileSync(path + process.pid, script.createCachedData());
        renameSync(path + process.pid, path);
      }
    });`,
  );
  try {
    execFileSync(process.execPath, [driver, 'serve', document, '--preset', 'default'], {
      input: MESSAGES.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''),
      stdio: 'pipe',
    });
  } finally {
    rmSync(directory, { recursive: true });
  }
}
