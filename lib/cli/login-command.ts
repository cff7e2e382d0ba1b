import { messageOf, UsageError } from '../base/errors.ts';
import { someOf } from '../base/wording.ts';
import { heldCredentials, isStored } from '../call/auth/requirements.ts';
import { signInNeeds } from '../call/auth/sign-in-needs.ts';
import { environmentCredentials } from '../call/credential-names.ts';
import { accessOf } from '../mapping/security/destinations.ts';
import { nameOf } from '../node/credential-bindings.ts';
import { type LoadedSource, loadSources } from '../node/load-source.ts';
import { checkRedirectUri, DEFAULT_REDIRECT_URI } from '../sign-in/local/callback-server.ts';
import { loginsDirectory, openLogins, signedInSchemes, titleOf } from '../sign-in/local/logins.ts';
import { FLOWS, type Flow, type SignInOptions, signIn } from '../sign-in/local/sign-in.ts';
import { storedLogins } from '../sign-in/local/stored-logins.ts';
import type { Command, Invocation } from './command.ts';
import { print, printable } from './run-command.ts';
import { readChosenSources, SOURCE_CHOICE, SOURCE_FLAGS } from './setup.ts';
import { openTerminal } from './terminal.ts';
import { terminalDialog } from './terminal-dialog.ts';

export const command: Command = {
  usage: 'DOCUMENT [options]',
  summary: 'Signs you in to the API, or takes its key at a hidden prompt, for `call` and stdio `serve` to use.',
  flags: {
    Options: {
      ...SOURCE_CHOICE,
      flow: {
        value: FLOWS.join('|'),
        description:
          'How to get an OAuth token; `key` asks for one. Default: the last one, or the first that the provider has.',
      },
      clientId: { value: 'ID', description: 'The OAuth application. Its secret, if it has one, is asked for.' },
      redirectUri: { value: 'URL', description: `As the application has it. Default: ${DEFAULT_REDIRECT_URI}.` },
      scope: { value: 'NAME', repeats: true, description: 'In place of the scopes that the served tools need.' },
    },
    ...SOURCE_FLAGS,
  },
  examples: [
    'openapi.yaml',
    'openapi.yaml --read-only --client-id my-app --flow device',
    '--config toolwright.yaml --source billing --scheme apiKey < key.txt',
  ],
  async run(invocation) {
    const options = optionsOf(invocation.flags);
    const setups = await readChosenSources(invocation);
    if (setups.some(({ loginCommand }) => !loginCommand)) {
      throw new UsageError('A sign-in belongs to a document at a path or URL, so it cannot be read from stdin.');
    }
    const sources = sourcesToSignIn(await loadSources(setups), options);
    const [terminal, store, stop] = [openTerminal(), openLogins(), new AbortController()];
    const dialog = terminalDialog(terminal, stop);
    const report = (source: LoadedSource, text: string) => print(printable(`${titleOf(source)}: ${text}`));
    let failures = 0;
    for (const source of sources) {
      if (sources.length > 1 && !options.schemes && isSignedIn(source, signedInSchemes(store, source))) {
        report(source, `already signed in. To sign in again, add --source ${nameOf(source)}.`);
        continue;
      }
      try {
        const schemes = await signIn({ ...options, source, store, dialog, signal: stop.signal });
        report(source, `signed in with ${someOf(schemes)}. It is stored in ${loginsDirectory()}.`);
        const winner = schemeSentInstead(source, schemes);
        if (winner)
          terminal.say(`The environment has a credential for \`${winner}\`, which calls use while it is set.`);
      } catch (error) {
        terminal.say(`${messageOf(error)}\nThe sign-in to ${titleOf(source)} did not finish.`);
        failures++;
        if (stop.signal.aborted) break;
      }
    }
    terminal.close();
    return failures > 0 ? 1 : 0;
  },
};

function optionsOf(flags: Invocation['flags']): SignInOptions {
  const { flow, clientId, redirectUri } = flags as { flow?: Flow; clientId?: string; redirectUri?: string };
  const { scheme, scope } = flags as { scheme?: string[]; scope?: string[] };
  if (flow !== undefined && !FLOWS.includes(flow)) throw new UsageError(`--flow takes one of ${FLOWS.join(', ')}.`);
  if (redirectUri !== undefined) checkRedirectUri(redirectUri);
  return { flow, clientId, redirectUri, schemes: scheme, scopes: scope?.flatMap((one) => one.match(/\S+/g) ?? []) };
}

function sourcesToSignIn(loaded: LoadedSource[], { schemes, clientId, scopes }: SignInOptions): LoadedSource[] {
  const namesIn = ({ catalog }: LoadedSource) => signInNeeds(catalog).schemes.map(({ scheme }) => scheme.name);
  const known = [...new Set(loaded.flatMap(namesIn))];
  if (known.length === 0) {
    throw new Error('No served tool takes a credential. If the API needs one, declare it with the `auth` setting.');
  }
  const unknown = schemes?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UsageError(`No served tool uses \`${unknown}\`. They use: ${someOf(known)}.`);
  const sources = loaded.filter((source) => namesIn(source).some((name) => schemes?.includes(name) ?? true));
  // Nobody sees which API a piped line is for, so it could go to the wrong one.
  const forOne =
    clientId || scopes ? '--client-id and --scope are' : !process.stdin.isTTY && 'Without a terminal, `login` is';
  if (sources.length > 1 && forOne) {
    throw new UsageError(`${forOne} for one API. Add --source, one of: ${someOf(sources.map(nameOf))}.`);
  }
  return sources;
}

function isSignedIn({ catalog }: LoadedSource, schemes: string[]): boolean {
  return signInNeeds(catalog).choices.some((choice) => choice.every(({ scheme }) => schemes.includes(scheme.name)));
}

/** A scheme whose variables are sent in place of the sign-in. */
function schemeSentInstead(source: LoadedSource, schemes: string[]): string | undefined {
  const tool = source.catalog.tools.find((one) =>
    accessOf(one)
      .alternatives.flat()
      .some(({ scheme }) => schemes.includes(scheme.name)),
  );
  const lookup = Object.assign(
    environmentCredentials(process.env),
    storedLogins(() => source),
  );
  const held = tool ? heldCredentials(tool, lookup) : [];
  return held.some(isStored) ? undefined : held[0]?.scheme.name;
}
