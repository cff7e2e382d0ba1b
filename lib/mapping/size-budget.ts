import type { Rules } from '../settings/presets.ts';

/** The most bytes of JSON in one advertised schema. Other systems have no limit, so their presets get a far higher one. */
export function maxSchemaBytes(rules: Rules): number {
  return rules.polish ? 32_000 : 256_000;
}
