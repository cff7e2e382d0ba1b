import { type ServerOptions, type SourceConfig, sourceOptionsSchema } from '../settings/config.ts';

/** `root` is not among them: an exported document is already bundled. */
export function operatorKeys(source: SourceConfig, server: ServerOptions = {}): string[] {
  return [
    ...Object.keys(source).filter((key) => key in sourceOptionsSchema.shape && key !== 'root'),
    ...Object.keys(server).map((key) => `server.${key}`),
  ];
}

/** Exports are made of Settings alone. Someone who had roles or a JWKS must not lose them unawares. */
export function operatorWarnings(
  source: SourceConfig,
  server?: ServerOptions,
  remedy = 'Copy that to the new toolwright.yaml.',
): string[] {
  const keys = operatorKeys(source, server);
  if (keys.length === 0) return [];
  return [`Exports leave out what only an operator sets: ${keys.join(', ')}. ${remedy}`];
}
