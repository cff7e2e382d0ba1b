import { defineConfig } from '@playwright/test';

// The page's own specs, in a stock Firefox that Playwright drives through WebDriver BiDi.
export default defineConfig({
  testDir: '../page',
  testMatch: ['journey', 'start', 'storage', 'open-url', 'changes'].map((name) => `${name}.spec.ts`),
  // These need the DevTools protocol.
  grepInvert: /@chromium/,
  // Makes the specs import this folder's Playwright.
  tsconfig: 'tsconfig.json',
  outputDir: '../../test-results/firefox',
  workers: 1,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    browserName: 'firefox',
    channel: 'moz-firefox',
    launchOptions: {
      executablePath: '/usr/bin/firefox-esr',
      // Playwright's profile already turns off updates and telemetry. This opens the clipboard to scripts.
      firefoxUserPrefs: { 'dom.events.testing.asyncClipboard': true },
    },
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    screenshot: 'only-on-failure',
  },
});
