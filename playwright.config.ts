import { defineConfig } from '@playwright/test';
import { browserOptions } from './e2e/support/browser.ts';

/** `npm test` runs these, to stay within a few minutes, and `npm run test:page` the rest. */
const MAIN_JOURNEYS = ['journey', 'start', 'behaviour'].map((name) => `**/${name}.spec.ts`);

// The specs run against the production build: e2e/support/page.ts starts `toolwright playground` for each worker.
export default defineConfig({
  testDir: 'e2e',
  projects: [
    { name: 'main', testMatch: MAIN_JOURNEYS },
    { name: 'rest', testMatch: '**/*.spec.ts', testIgnore: MAIN_JOURNEYS },
  ],
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    launchOptions: browserOptions(),
    viewport: { width: 1440, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    actionTimeout: 20_000,
    screenshot: 'only-on-failure',
  },
});
