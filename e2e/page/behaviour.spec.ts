import type { Page } from '@playwright/test';
import { SCENARIOS } from '../behaviour/cases.ts';
import { runScenario } from '../behaviour/run.ts';
import { expect, openFiles, test, visit } from '../support/page.ts';

/** Notes the page's worker as it starts, so that the page needs no hook for tests. */
function keepWorker(): void {
  globalThis.Worker = class extends Worker {
    constructor(url, options) {
      super(url, options);
      (globalThis as any).engineWorker = this;
    }
  };
}

/** Carries a client's HTTP to the method of the worker that the page's own client uses, as a Comlink message. */
function fetchInPreview(page: Page): typeof fetch {
  return async (url, init) => {
    const request = new Request(url, init);
    const plain = {
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: (await request.text()) || undefined,
    };
    const { body, ...head } = await page.evaluate<any, object>(
      (value) =>
        new Promise((answered) => {
          const [worker, id] = [(globalThis as any).engineWorker, crypto.randomUUID()];
          worker.addEventListener('message', ({ data }) => data.id === id && answered(data.value));
          worker.postMessage({ id, type: 'APPLY', path: ['askPreview'], argumentList: [{ type: 'RAW', value }] });
        }),
      plain,
    );
    return new Response(body, head);
  };
}

for (const scenario of SCENARIOS.filter(({ upstream }) => upstream === 'sample')) {
  test(`the preview: ${scenario.name}`, ({ page }) =>
    runScenario(scenario, async ({ document, settings, headers }) => {
      await page.addInitScript(keepWorker);
      await visit(page);
      const config = { version: 1, sources: [{ document: 'openapi.json', ...settings }] };
      await openFiles(page, { 'toolwright.json': JSON.stringify(config), 'openapi.json': JSON.stringify(document) });
      await expect(page.getByRole('banner')).toContainText('Notes');
      return { address: { url: 'https://preview.invalid/mcp', headers, fetch: fetchInPreview(page) } };
    }));
}
