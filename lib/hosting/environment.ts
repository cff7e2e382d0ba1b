import { parseWebUrl } from '../base/url.ts';
import { createClientFinder } from '../network/client-address.ts';
import type { Log } from '../network/log.ts';
import { dataDirectory } from '../node/data-directory.ts';
import { readSignInKey, SIGN_IN_KEY } from '../sign-in/server/sealer.ts';
import { readLimits } from './limits.ts';

export type Environment = ReturnType<typeof readEnvironment>;

/** What an operator sets. Throws on the first wrong value, naming its variable. An empty variable counts as unset. */
export function readEnvironment(env: Record<string, string | undefined>) {
  return {
    dataDirectory: dataDirectory(env),
    databaseUrl: env.DATABASE_URL ? databaseUrl(env.DATABASE_URL) : undefined,
    publicUrl: env.TOOLWRIGHT_PUBLIC_URL ? publicUrl(env.TOOLWRIGHT_PUBLIC_URL) : undefined,
    signInKey: env[SIGN_IN_KEY] ? readSignInKey(env) : undefined,
    allowHosts: entries(env.TOOLWRIGHT_ALLOW_HOSTS),
    clientOf: createClientFinder(env.TOOLWRIGHT_TRUSTED_PROXIES),
    logLevel: logLevel(env.TOOLWRIGHT_LOG_LEVEL || 'info'),
    limits: readLimits(env),
  };
}

function entries(list = ''): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

function databaseUrl(text: string): string {
  if (/^postgres(ql)?:\/\//.test(text)) return text;
  // The value is left out, since it may hold a password.
  throw new Error('DATABASE_URL must start with postgres:// or postgresql://. Unset it to use SQLite.');
}

function publicUrl(text: string): URL {
  const url = parseWebUrl(text);
  if (url && url.href === `${url.origin}/`) return url;
  throw new Error('TOOLWRIGHT_PUBLIC_URL must be an origin with no path, such as https://tools.example.com.');
}

function logLevel(name: string): keyof Log {
  if (name === 'info' || name === 'warn' || name === 'error') return name;
  throw new Error(`TOOLWRIGHT_LOG_LEVEL is "${name}". Set it to info, warn or error.`);
}
