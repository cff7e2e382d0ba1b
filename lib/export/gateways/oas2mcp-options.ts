import { credentialVariable } from '../../call/credential-names.ts';
import type { CredentialPart } from '../../call/outcome.ts';
import type { Catalog, SecurityRequirement, Tool } from '../../mapping/catalog.ts';
import type { GatewaySource } from './gateway-source.ts';

/** An allow list longer than this strains a command line, and the document already holds the selection alone. */
const MAX_ALLOW_LIST = 20_000;

/** Literal text, then perhaps a secret that comes from the environment. */
export interface OptionValue {
  text: string;
  secret?: string;
}

/** oas2mcp takes each option as a flag or as a variable, whose values are one to a line. */
export interface GatewayOption {
  flag: string;
  variable: string;
  values: OptionValue[];
}

function option(
  flag: string,
  variable: string,
  ...values: (OptionValue | string | false | undefined)[]
): GatewayOption {
  const given = values.flatMap((value) => (typeof value === 'string' ? [{ text: value }] : value || []));
  return { flag, variable, values: given };
}

export function oas2mcpOptions(
  catalog: Catalog,
  source: GatewaySource,
  security: SecurityRequirement[],
): GatewayOption[] {
  const { settings } = catalog;
  const names = [...source.tools.keys()];
  const allowList = `^(${names.join('|')})$`;
  const isSelection = names.length < catalog.operations.length && allowList.length <= MAX_ALLOW_LIST;
  const headers = Object.entries(settings.headers).map(([name, value]) => `${name}: ${value}`);
  const secret = (scheme: string, part: CredentialPart) => credentialVariable(scheme, part, settings.namespace);
  return [
    option('--openapi-file', 'OPENAPI_FILE', 'openapi.json'),
    option('--base-url', 'BASE_URL', source.server.href.replace(/\/$/, '')),
    option('--include-regex', 'INCLUDE_OPERATIONS_REGEX', isSelection && allowList),
    option(
      '--exclude-regex',
      'EXCLUDE_OPERATIONS_REGEX',
      source.unwanted.length > 0 && `^(${source.unwanted.join('|')})$`,
    ),
    option('--max-name-len', 'MAX_NAME_LEN', settings.maxNameLength > 64 && String(settings.maxNameLength)),
    option('--auto-tool-annotations', 'AUTO_TOOL_ANNOTATIONS', !settings.annotations && 'false'),
    option('--tool-output-schema', 'TOOL_OUTPUT_SCHEMA', settings.outputSchema && 'true'),
    option('--tools-page-size', 'TOOLS_PAGE_SIZE', settings.pageSize?.toString()),
    option('--header', 'UPSTREAM_HEADERS', ...headers, ...security.map((entry) => secretHeader(entry, secret))),
    ...security.flatMap((entry) => clientCredentials(entry, secret)),
  ].filter(({ values }) => values.length > 0);
}

type SecretName = (scheme: string, part: CredentialPart) => string;

function secretHeader({ scheme }: SecurityRequirement, secretName: SecretName): OptionValue | undefined {
  const secret = secretName(scheme.name, 'value');
  if (scheme.type === 'apiKey') {
    return { text: scheme.in === 'cookie' ? `Cookie: ${scheme.parameter}=` : `${scheme.parameter}: `, secret };
  }
  if (scheme.type === 'oauth' && scheme.clientCredentials) return undefined;
  if (scheme.type !== 'http' || scheme.scheme === 'bearer') return { text: 'Authorization: Bearer ', secret };
  if (scheme.scheme === 'basic') return { text: 'Authorization: Basic ', secret: `${secret}_BASE64` };
  return { text: `Authorization: ${scheme.scheme} `, secret };
}

function clientCredentials({ scheme, scopes }: SecurityRequirement, secretName: SecretName): GatewayOption[] {
  if (scheme.type !== 'oauth' || !scheme.clientCredentials) return [];
  const secret = (part: CredentialPart) => ({ text: '', secret: secretName(scheme.name, part) });
  return [
    option('--upstream-oauth-token-url', 'UPSTREAM_OAUTH_TOKEN_URL', scheme.tokenUrl),
    option('--upstream-oauth-client-id', 'UPSTREAM_OAUTH_CLIENT_ID', secret('clientId')),
    option('--upstream-oauth-client-secret', 'UPSTREAM_OAUTH_CLIENT_SECRET', secret('clientSecret')),
    option('--upstream-oauth-scope', 'UPSTREAM_OAUTH_SCOPES', ...scopes.filter(isOneWord)),
  ];
}

/** A line break in a variable would start another value. */
function isOneWord(text: string): boolean {
  return /^[\x21-\x7e]+$/.test(text);
}

function canSend({ scheme }: SecurityRequirement): boolean {
  if (scheme.type === 'apiKey') return scheme.in !== 'query' && isOneWord(scheme.parameter);
  return scheme.type === 'oauth' || (scheme.type === 'http' && isOneWord(scheme.scheme));
}

export function isAuthorized(tool: Tool, sent: SecurityRequirement[]): boolean {
  const { security } = tool.plan();
  const isSent = ({ scheme }: SecurityRequirement) => sent.some((entry) => entry.scheme.name === scheme.name);
  return security.length === 0 || security.some((alternative) => alternative.every(isSent));
}

/** oas2mcp sends the same credentials with every request: these are the ones that serve the most tools. */
export function commonSecurity(tools: Tool[]): SecurityRequirement[] {
  const requirements = tools.flatMap((tool) => tool.plan().security);
  const candidates = new Map<string, SecurityRequirement[]>();
  for (const alternative of requirements.filter((entries) => entries.length > 0 && entries.every(canSend))) {
    candidates.set(JSON.stringify(alternative.map(({ scheme }) => scheme.name)), alternative);
  }
  const served = (sent: SecurityRequirement[]) => tools.filter((tool) => isAuthorized(tool, sent)).length;
  const [best = []] = [...candidates.values()].sort((a, b) => served(b) - served(a));
  return best.map(({ scheme }) => {
    const uses = requirements.flat().filter((entry) => entry.scheme.name === scheme.name);
    return { scheme, scopes: [...new Set(uses.flatMap(({ scopes }) => scopes))] };
  });
}
