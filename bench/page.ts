// Measures the built page in Chromium against its budgets, and exits with 1 if one is missed.
// Usage: npm run bench -- page [RUNS]
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { chromium, type Page } from '@playwright/test';
import { stringify } from 'yaml';
import { browserOptions } from '../e2e/support/browser.ts';
import { startSite } from '../e2e/support/site.ts';
import { DOCUMENTS } from './documents.ts';

const RUNS = Number(process.argv[2] ?? 3);
const COUNT = '[aria-label="Tool count"]';
const read = (path: string) => readFileSync(path, 'utf8');
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const results: Record<string, { measured: number; budget: number; within: boolean }> = {};

function report(name: string, measured: number, budget: number): void {
  results[name] = { measured: Math.round(measured), budget, within: measured < budget };
}

if (!process.env.TOOLWRIGHT_DIST)
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', '--if-stale'], { stdio: 'inherit' });
const site = await startSite();
const browser = await chromium.launch(browserOptions());

/** A first visit, once the example is shown, counted and sampled. */
async function withPage<T>(measure: (page: Page) => Promise<T>): Promise<T> {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const page = await context.newPage();
  page.setDefaultTimeout(180_000);
  // tsx wraps the functions that are sent to the page in a helper of this name.
  await page.addInitScript('globalThis.__name = (value) => value');
  await page.goto(site.origin);
  await page.getByRole('figure', { name: 'MCP result' }).waitFor();
  await counted(page);
  await page.waitForLoadState('networkidle');
  return measure(page).finally(() => context.close());
}

function counted(page: Page): Promise<void> {
  return page.getByText('counting…').waitFor({ state: 'detached' });
}

/** Every script that the main thread has loaded by then, the editor and other lazy parts included. */
async function firstLoadKilobytes(page: Page): Promise<number> {
  const session = await page.context().newCDPSession(page);
  const urls = new Set<string>();
  session.on('Debugger.scriptParsed', ({ url }) => url.includes('/_next/') && urls.add(url));
  await session.send('Debugger.enable');
  const sizes = await Promise.all(
    [...urls].map(async (url) => gzipSync(await (await fetch(url)).arrayBuffer()).length),
  );
  return sizes.reduce((total, size) => total + size, 0) / 1000;
}

/** From the event to the frame after the tool count changed, by the page's own clock. */
async function untilCountChanges(page: Page, event: string, act: () => Promise<void>): Promise<number> {
  const watch = await page.evaluateHandle(
    ([type, selector]) => ({
      elapsed: new Promise<number>((done) => {
        let start = Number.NaN;
        addEventListener(type, ({ timeStamp }) => (start = timeStamp), { capture: true, once: true });
        const afterPaint = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
        const count = document.querySelector(selector) as Node;
        const before = count.textContent;
        // The count is empty while another document is read.
        const observer = new MutationObserver(() => count.textContent && count.textContent !== before && afterPaint());
        observer.observe(count, { subtree: true, childList: true, characterData: true });
      }),
    }),
    [event, COUNT] as const,
  );
  await act();
  return watch.evaluate(({ elapsed }) => elapsed);
}

/** Pastes, ticks while tokens are still being counted, then uses every tab, and notes the longest task of it all. */
async function use(page: Page, text: string) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.getByRole('textbox', { name: 'OpenAPI document' }).focus();
  await page.keyboard.press('ControlOrMeta+a');
  const tasks = await page.evaluateHandle(() => {
    const durations = [0];
    new PerformanceObserver((list) => durations.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: 'longtask',
    });
    return durations;
  });
  const paste = await untilCountChanges(page, 'paste', () => page.keyboard.press('ControlOrMeta+v'));
  const box = page.locator('li input[type=checkbox]').nth(1);
  const ticks: number[] = [];
  for (let count = 0; count < 6; count++) ticks.push(await untilCountChanges(page, 'click', () => box.click()));
  await page.locator('li button[aria-current]').last().click();
  await counted(page);
  for (const tab of await page.locator('[role=tab]').all()) {
    await tab.click();
    await page.locator('[role=tabpanel] button, [role=tabpanel] table, [role=tabpanel] input').first().waitFor();
  }
  return { paste, tick: median(ticks), task: Math.max(...(await tasks.jsonValue())) };
}

try {
  report('First-load JavaScript, kB gzipped', await withPage(firstLoadKilobytes), 300);
  const github = read(DOCUMENTS.github);
  const cases: [name: string, text: string, budget: number][] = [
    ['Petstore', read(DOCUMENTS.petstore), 100],
    ['GitHub JSON', github, 1500],
    ['GitHub YAML', stringify(JSON.parse(github), { aliasDuplicateObjects: false, lineWidth: 0 }), 4000],
    ['Graph', read(DOCUMENTS.graph), 3000],
  ];
  for (const [name, text, budget] of cases) {
    const runs = [];
    for (let run = 0; run < RUNS; run++) runs.push(await withPage((page) => use(page, text)));
    report(`${name}: paste to tool list, ms`, median(runs.map(({ paste }) => paste)), budget);
    if (name === 'GitHub JSON') report(`${name}: tick a tool, ms`, median(runs.map(({ tick }) => tick)), 100);
    report(`${name}: longest main-thread task, ms`, Math.max(...runs.map(({ task }) => task)), 200);
  }
} finally {
  await browser.close();
  await site.stop();
}
console.table(results);
console.log(`Medians of ${RUNS} runs, but the longest task of all runs. Browsers report no task under 50 ms.`);
process.exitCode = Object.values(results).every(({ within }) => within) ? 0 : 1;
