import { type ServerOptions, type SourceConfig, sourceOptionsSchema } from '../settings/config.ts';

/** Exports are made of Settings alone. Someone who had roles or a JWKS must not lose them unawares. */
export function operatorWarnings(source: SourceConfig, server: ServerOptions = {}): string[] {
  const keys = [
    ...Object.keys(source).filter((key) => key in sourceOptionsSchema.shape && key !== 'root'),
    ...Object.keys(server).map((key) => `server.${key}`),
  ];
  if (keys.length === 0) return [];
  return [`Exports leave out what only an operator sets: ${keys.join(', ')}. Copy that to the new toolwright.yaml.`];
}
