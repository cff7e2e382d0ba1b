import * as z from 'zod';
import { parseWith, settingsSchema } from './schema.ts';

export const CONFIG_VERSION = 1;

const sourceSchema = z.strictObject({
  document: z.string().min(1).describe('A file, relative to this config, or a URL.'),
  ...settingsSchema.shape,
});

/** `toolwright.yaml`: documents with their Settings, and what only an operator may set. */
export const configSchema = z.strictObject({
  version: z.literal(CONFIG_VERSION).describe('The version of this format.'),
  sources: z.array(sourceSchema).min(1).describe('The APIs to serve.'),
});

export type Config = z.infer<typeof configSchema>;

export function parseConfig(value: unknown): Config {
  return parseWith(configSchema, value);
}
