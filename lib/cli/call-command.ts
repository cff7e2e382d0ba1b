import { UsageError } from '../base/errors.ts';
import { parseExact } from '../base/exact-json.ts';
import { isObject, parseJson } from '../base/json.ts';
import { CONFIRMATION_KEY } from '../call/confirmation.ts';
import { unlessAborted } from '../call/deadline.ts';
import { type CredentialLookup, REFUSED_BY_DOCUMENT_KEY } from '../call/outcome.ts';
import { createLog } from '../network/log.ts';
import { createCredentialBindings } from '../node/credential-bindings.ts';
import { createNodeGateway } from '../node/gateway.ts';
import { earlyFindings, loadSources } from '../node/load-source.ts';
import { logRequests } from '../node/network.ts';
import { findUnsentCredentials } from '../node/unsent-credentials.ts';
import { serverOptionsSchema } from '../settings/config.ts';
import { serverCredentials } from '../sign-in/local/server-credentials.ts';
import { storedLogins } from '../sign-in/local/stored-logins.ts';
import { type Command, refuseExtra } from './command.ts';
import { print, printable, reportFindings } from './run-command.ts';
import { readFlags } from './schema-flags.ts';
import { readSetup, SAMPLE_FLAG, SOURCE_FLAGS } from './setup.ts';

const WORKAROUNDS = `Only the document refuses this call. If the API would take it:
  --no-validate              sends arguments unchecked (\`validate: false\`, also for one operation)
  --fixed query:NAME=VALUE   always sends a query parameter that the document lacks
  --overlay FILE             corrects the document with an OpenAPI Overlay`;

const NO_TERMINAL = 'There is no terminal to ask at. Pass --yes to approve the request, or --dry-run to see it.';

export const command: Command = {
  usage: 'DOCUMENT TOOL [JSON] [options]',
  summary: 'Calls one tool and prints its result. Exits 1 when the result is an error.',
  flags: {
    Options: {
      sample: SAMPLE_FLAG,
      dryRun: { description: 'Print the HTTP request, with secrets masked, and send nothing.' },
      yes: { description: 'Approve the requests that `confirm` would ask about.' },
      logLevel: { value: 'debug', description: 'Log each HTTP request and its status on stderr.' },
      files: {
        value: 'DIR',
        description: 'Take file arguments as `{ path }` under this directory, and save large downloads there.',
      },
    },
    ...SOURCE_FLAGS,
  },
  examples: [
    `openapi.yaml getPet '{"petId": 1}' --sample`,
    `openapi.yaml addPet '{"body": {"name": "Rex"}}' --dry-run`,
    'openapi.yaml listPets --base-url http://localhost:8000',
    `openapi.yaml search_tools '{"query": "add a pet"}' --disclosure search`,
  ],
  async run(invocation) {
    const { sample, dryRun, files } = invocation.flags as { sample?: boolean; dryRun?: boolean; files?: string };
    if (sample && dryRun) throw new UsageError('Give --sample or --dry-run, not both.');
    const setup = await readSetup(invocation, ['logLevel', 'files']);
    const [name, json = '{}', ...extra] = setup.rest;
    if (!name) throw new UsageError('Name the TOOL to call. `toolwright tools` lists them.');
    refuseExtra(extra);
    const args = parseJson(json) && parseExact(json);
    if (!isObject(args)) throw new UsageError(`The arguments must be one JSON object, such as '{"id": 1}'.`);

    const { logLevel = setup.server.logLevel } = readFlags(serverOptionsSchema, invocation.flags);
    if (logLevel === 'debug') logRequests(createLog(logLevel));

    const sources = await loadSources(setup.sources);
    reportFindings([...findUnsentCredentials(sources, process.env), ...sources.flatMap(earlyFindings)]);
    const gateway = createCredentialBindings(process.env).bind(sources, (bound) =>
      createNodeGateway(bound, { sample, files: files ?? setup.server.files }),
    );
    const dry = dryRun ? (await import('./dry-run.ts')).createDryRun() : undefined;
    const logins = storedLogins((catalog) => sources.find((source) => source.catalog === catalog));
    const credentials: CredentialLookup = Object.assign(serverCredentials(), logins);
    const canAsk = process.stdin.isTTY && process.stderr.isTTY;
    const result = await gateway.call(name, args, {
      credentials: dry ? dry.withoutRenewals(credentials) : credentials,
      seesRequests: true,
      confirm: dry || invocation.flags.yes ? () => true : canAsk ? confirmAtTerminal : undefined,
      transport: dry?.transport,
    });
    if (!result) throw new UsageError(await gateway.explainUnknown(name));
    if (dry?.requests.length) {
      const text = dry.requests.join('\n\n');
      print(process.stdout.isTTY ? printable(text.replaceAll('\r\n', '\n')) : text);
      for (const url of dry.tokenUrls) process.stderr.write(`A token would first be asked of ${url}\n`);
      return 0;
    }
    print(JSON.stringify(result, null, 2));
    if (result._meta?.[REFUSED_BY_DOCUMENT_KEY]) process.stderr.write(`${WORKAROUNDS}\n`);
    if (result._meta?.[CONFIRMATION_KEY] === 'unsupported') process.stderr.write(`${NO_TERMINAL}\n`);
    return result.isError ? 1 : 0;
  },
};

async function confirmAtTerminal(message: string, signal?: AbortSignal): Promise<boolean | undefined> {
  const terminal = (await import('./terminal.ts')).openTerminal();
  if (signal?.aborted) return undefined;
  terminal.say(`${message}\n`);
  const line = terminal.read('Send it? [y/N] ');
  // A script can end while its question is open, and the prompt would keep the process alive.
  const answer = await (signal ? unlessAborted(line, signal).catch(() => undefined) : line);
  if (answer === undefined) terminal.say('');
  terminal.close();
  return answer === undefined ? undefined : /^y(es)?$/i.test(answer.trim());
}
