import { defineConfig } from 'vitest/config';
import { BUNDLE_SUFFIX, bundleAsText } from './scripts/bundle-import.ts';

export default defineConfig({
  plugins: [
    {
      name: 'bundle-import',
      enforce: 'pre',
      async load(id) {
        if (!id.endsWith(BUNDLE_SUFFIX)) return null;
        return `export default ${JSON.stringify(await bundleAsText(id.slice(0, -BUNDLE_SUFFIX.length)))}`;
      },
    },
  ],
  test: {
    // Playwright takes e2e/**/*.spec.ts; files named *.check.ts need a service and have their own scripts.
    include: ['{lib,app,e2e,scripts}/**/*.test.ts', 'bench/corpus/*.test.ts'],
    // Vitest would leave one core idle, which on two cores doubles the time.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
