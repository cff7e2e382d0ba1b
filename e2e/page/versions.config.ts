import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

export default defineConfig({
  ...base,
  projects: undefined,
  testDir: '.',
  testMatch: 'versions.check.ts',
  outputDir: '../../test-results/versions',
});
