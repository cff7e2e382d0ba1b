// Zod probes for `eval` as it builds its first schema, which Firefox reports as a violation of the page's CSP.
// Its global configuration is set without importing it, so that it stays out of the page's first load.
const scope = globalThis as { __zod_globalConfig?: object };
scope.__zod_globalConfig = Object.assign(scope.__zod_globalConfig ?? {}, { jitless: true });
