import { messageOf } from '../base/errors.ts';
import { parseWebUrl } from '../base/url.ts';
import { counted, oneLine } from '../base/wording.ts';
import { providerOrigins } from '../call/auth/oauth-discovery.ts';
import { labelOf } from '../node/load-source.ts';
import { network } from '../node/network.ts';
import { readTls, withTls } from '../node/source-tls.ts';
import type { SourceConfig } from '../settings/config.ts';
import { type LoginName, nameIn, openLogins, placeOf } from '../sign-in/local/logins.ts';
import { removeSession, revokeSession, type Session } from '../sign-in/session.ts';
import { type Command, refuseExtra } from './command.ts';
import { print, printable } from './run-command.ts';
import { readChosenSources, SOURCE_CHOICE, SOURCE_FLAGS } from './setup.ts';

export const command: Command = {
  usage: 'DOCUMENT [options]',
  summary: 'Removes what `login` stored, and revokes it where the provider can. Exits 1 if revoking fails.',
  flags: {
    Options: { ...SOURCE_CHOICE, all: { description: 'Every sign-in on this machine, in place of DOCUMENT.' } },
    ...SOURCE_FLAGS,
  },
  examples: ['openapi.yaml', '--config toolwright.yaml --source billing', '--all'],
  // It reads no document, so that it works when that has gone or its server is down.
  async run(invocation) {
    const { all, scheme, baseUrl } = invocation.flags as { all?: boolean; scheme?: string[]; baseUrl?: string };
    if (all) refuseExtra(invocation.positionals);
    const configs = all ? [] : (await readChosenSources(invocation)).map(({ config }) => config);
    const configOf = ({ document, namespace }: LoginName) =>
      configs.find((config) => placeOf(config).document === document && placeOf(config).namespace === namespace);
    const isChosen = (name: LoginName) =>
      (all || configOf(name)) &&
      (scheme?.includes(name.scheme) ?? true) &&
      name.server === (parseWebUrl(baseUrl ?? '')?.origin ?? name.server);

    const store = openLogins();
    const keys = await store.keys();
    const chosen = keys.filter((key) => isChosen(nameIn(key)));
    // All are removed first, so that a slow provider or Ctrl+C leaves none behind.
    const sessions = await Promise.all(chosen.map((key) => removeSession(store, key)));
    const results = await Promise.all(
      chosen.map(async (key, at) => {
        const result = await revoke(sessions[at], configOf(nameIn(key)));
        print(printable(`Signed out of ${describe(nameIn(key))}. ${result.text}`));
        return result;
      }),
    );
    if (chosen.length === 0) {
      const others = keys.map((key) => `\n  ${describe(nameIn(key))}`).join('');
      const rest = others && ` This machine has ${counted(keys.length, 'other')}, which --all removes:${others}`;
      print(printable(`There is no such sign-in.${rest}`));
    }
    return results.some(({ hasFailed }) => hasFailed) ? 1 : 0;
  },
};

function describe({ document, namespace, server, scheme }: LoginName): string {
  return `${server} (${oneLine(scheme, 80)}, for ${labelOf({ document })}${namespace && ` as ${namespace}`})`;
}

async function revoke(session: Session | undefined, config: SourceConfig | undefined) {
  if (!session?.oauth) return { text: 'The credential itself stays valid until you revoke it at the API.' };
  try {
    const { origins, oauth } = session;
    const tls = config && readTls(config);
    const transport = tls ? withTls(network, tls, [...origins, ...providerOrigins(oauth.provider)], origins) : network;
    if (await revokeSession(session, { transport, timeout: config?.timeout })) return { text: 'The token is revoked.' };
    return { text: "The provider names no way to revoke it: remove the application in your account's settings there." };
  } catch (error) {
    // The token is gone from here, so there is no second try.
    const text = `${messageOf(error).replace(/ Try again later\.$/, '')} It stays valid there until it expires or you remove the application.`;
    return { text, hasFailed: true };
  }
}
