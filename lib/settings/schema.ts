import * as z from 'zod';
import { closestName } from '../base/closest-name.ts';
import { isLongDecimal } from '../base/exact-json.ts';
import { isInexact } from '../base/json.ts';
import { parseWebUrl } from '../base/url.ts';
import { CLIENT_NAMES } from './clients.ts';
import { isCredentialName } from './credential-names.ts';
import { PRESET_NAMES } from './presets.ts';
import { isHeaderName, isReservedHeader } from './reserved-headers.ts';

const USE_AUTH = 'Settings are shared and exported, so they hold no secret: declare the scheme under `auth` instead.';
/** Absolute, or a path on the API's server. */
const AUTH_URL = String.raw`(https?://|/(?![/\\]))[^\s@]+`;
const AUTH_FORMS = [
  String.raw`bearer|basic|(header|query|cookie):\S+|aws(:[\w-]+){0,2}`,
  String.raw`(oauth2|oauth2-password|openid):${AUTH_URL}( \S+)*`,
  String.raw`oauth2-(code|device):${AUTH_URL} ${AUTH_URL}( \S+)*`,
];
export const SESSION_FORM = /^session:([A-Z]+ \/\S*|\S+)(?: (\S+) (\S+))?$/;
const AUTH_FORM = new RegExp(`^(${AUTH_FORMS.join('|')})$|${SESSION_FORM.source}`);
const AUTH_HELP =
  '`bearer`, `basic`, `header:NAME`, `query:NAME`, `cookie:NAME`, `aws[:SERVICE[:REGION]]`, `session:OPERATION [USER_FIELD PASSWORD_FIELD]`, or one of these and then any scopes: `openid:DISCOVERY_URL`, `oauth2:TOKEN_URL`, `oauth2-password:TOKEN_URL`, `oauth2-code:AUTHORIZATION_URL TOKEN_URL`, `oauth2-device:DEVICE_URL TOKEN_URL`';

const patterns = z.array(z.string().min(1).max(2000)).max(50_000);

const baseUrl = z
  .string()
  .max(2000)
  .superRefine((text, context) => {
    const url = parseWebUrl(text);
    if (!url) {
      context.addIssue('Expected an absolute http or https URL, such as https://api.example.com/v3.');
    } else if (url.username || url.password || [...url.searchParams.keys()].some(isCredentialName)) {
      context.addIssue(`This URL holds a credential. ${USE_AUTH}`);
    }
  });

/** `name` is an argument, a dotted field or a key somewhere within a value. */
function holdsCredential(name: string, value: unknown): boolean {
  if (isCredentialName(name) || isCredentialName(name.split(/[.:]/).at(-1) ?? '')) return true;
  if (typeof value === 'string') return /^Bearer \S{8,}$/.test(value);
  return typeof value === 'object' && Object.entries(value ?? {}).some((entry) => holdsCredential(...entry));
}

export const LOSES_DIGITS = 'A number this long loses digits. Put it in quotes.';

/** For whoever reads settings from text: once a decimal is parsed, nothing shows that it was rounded. */
export function refuseLongDecimal(path: string[], text: string): void {
  if (isLongDecimal(text)) throw new SettingsError([{ path, message: LOSES_DIGITS }]);
}

const fixed = z.record(z.string(), z.json()).superRefine((values, context) => {
  for (const [name, value] of Object.entries(values)) {
    const refuse = (message: string) => context.addIssue({ code: 'custom', path: [name], message });
    if (holdsCredential(name, value)) refuse(`This looks like a credential. ${USE_AUTH}`);
    else if (isInexact(value)) refuse(LOSES_DIGITS);
  }
});

const headers = z.record(z.string(), z.string().max(8192)).superRefine((values, context) => {
  for (const [name, value] of Object.entries(values)) {
    const refuse = (message: string) => context.addIssue({ code: 'custom', path: [name], message });
    if (!isHeaderName(name)) refuse('This is not a valid header name.');
    else if (isReservedHeader(name)) refuse('Only the transport sets this header.');
    else if (isCredentialName(name) || /token$/i.test(name) || /^(Bearer|Basic) \S{8,}$/.test(value)) {
      refuse(
        `This looks like a credential. ${USE_AUTH} If it is for the document's URL, set TOOLWRIGHT_DOCUMENT_HEADER.`,
      );
    } else if (/[^\t\x20-\x7e]/.test(value)) refuse('A header value takes printable ASCII only.');
  }
});

const operationSettings = z
  .strictObject({
    name: z.string().min(1).max(200).describe("The tool's name, in place of the derived one."),
    description: z.string().max(20_000).describe("The tool's description, in place of the document's."),
    fixed: fixed.describe("Fixed arguments of this operation; they beat the source's."),
    omit: patterns.describe('Arguments of this operation that are never listed or sent.'),
    validate: z.boolean().describe("Whether this operation's arguments are checked; it beats the source's."),
    select: z.string().min(1).max(2000).describe("The JMESPath that trims this tool's result when a call gives none."),
    pinned: z.boolean().describe('List this tool in search and code mode too.'),
    accept: z
      .array(z.string().regex(/^[\w.+*-]+\/[\w.+*-]+( ?;[\x20-\x7e]+)?$/, 'Expected a media type, such as text/csv.'))
      .max(50)
      .describe('Response media types that the document does not declare.'),
    baseUrl: baseUrl.describe('The server of this operation alone.'),
  })
  .partial();

/** Every choice about one API. Flags, the form, the JSON Schema and the reference page all come from here. */
export const settingsSchema = z
  .strictObject({
    preset: z.enum(PRESET_NAMES).describe('Whose mapping rules apply.'),
    instructions: z
      .string()
      .max(2000)
      .describe('What the server tells the model about this API, in place of what `info` says.'),
    namespace: z
      .string()
      .regex(/^[A-Za-z0-9_-]{1,32}$/, 'Expected 1 to 32 letters, digits, `_` or `-`.')
      .describe('A prefix for tool names and credential variables.'),
    baseUrl: baseUrl.describe(
      'Overrides every server in the document. Without a path, it keeps that of a relative server or `basePath`.',
    ),
    pathPrefix: z
      .string()
      .regex(/^(\/[^\s?#\\]*)?$/, 'Expected a path that starts with `/`, or an empty string.')
      .describe("Replaces the path of the server's URL."),
    serverVariables: z.record(z.string(), z.string().max(500)).describe('Values for the variables in server URLs.'),
    include: patterns.describe(
      'Operations to keep: a glob on the raw name or `METHOD /path`, `tag:NAME`, or `re:PATTERN`. Empty keeps all.',
    ),
    exclude: patterns.describe('Operations to leave out, written like `include`. It always wins.'),
    readOnly: z.boolean().describe('Serve only the operations that read.'),
    reads: patterns.describe('Operations that only read although their method is unsafe, written like `include`.'),
    writes: patterns.describe('Operations that write although their method is safe. It wins over `reads`.'),
    confirm: z
      .enum(['none', 'destructive', 'writes'])
      .describe('Which calls the person must approve first, each as the request that it would send.'),
    deprecated: z.enum(['skip', 'keep']).describe('Whether deprecated operations become tools.'),
    unsupported: z.enum(['skip', 'fail']).describe('Whether an unsupported operation is skipped or stops the load.'),
    rename: z
      .array(z.string().max(2000).regex(/.=/s, 'Expected PATTERN=REPLACEMENT.'))
      .max(100)
      .describe('Rules `PATTERN=REPLACEMENT` (RE2), applied in turn to each raw name.'),
    maxNameLength: z.int().min(16).max(128).describe('The longest tool name, with its namespace.'),
    annotations: z.boolean().describe('Advertise the behaviour hints that each HTTP method implies.'),
    outputSchema: z.boolean().describe('Advertise output schemas.'),
    structuredContent: z
      .boolean()
      .describe('Send a JSON body as `structuredContent` too. A tool with an `outputSchema` always does.'),
    disclosure: z.enum(['auto', 'all', 'search', 'code']).describe('List every tool, or offer search or code mode.'),
    detail: z.enum(['full', 'compact']).describe('How much prose each tool carries.'),
    client: z.enum(CLIENT_NAMES).describe("Fit names and schemas to this client's limits."),
    pageSize: z.int().min(1).describe('Tools per page of tools/list.'),
    fixed: fixed.describe(
      'Arguments that are always sent, never listed and cannot be overridden (`body.x` for a field, `query:x` for an undeclared parameter).',
    ),
    omit: patterns.describe('Arguments that are never listed or sent, even if required (`body.x` for a field).'),
    validate: z
      .boolean()
      .describe(
        'Check arguments against the document. Off also sends undeclared query parameters and bodies; restrictions still hold.',
      ),
    multiSegment: patterns.describe('Path parameters whose values keep their slashes.'),
    auth: z
      .record(
        z.string().regex(/^[\w.-]{1,64}$/),
        z.string().regex(AUTH_FORM, {
          error: `Expected ${AUTH_HELP.replaceAll('`', '')}; never the secret itself.`,
        }),
      )
      .describe(`Security schemes that the document forgot, by name: ${AUTH_HELP}.`),
    headers: headers.describe('Plain headers for every request.'),
    timeout: z.number().positive().max(3600).describe('Seconds that one call may take.'),
    retries: z.int().min(0).max(10).describe('Further attempts for reads after a temporary failure.'),
    maxResultChars: z
      .int()
      .min(500)
      .max(4_000_000)
      .describe('The longest result, notes included. Past it, detail goes before items.'),
    operations: z
      .record(z.string(), operationSettings)
      .describe('Settings of single operations, by raw name or `METHOD /path`.'),
  })
  .partial();

export type Settings = z.infer<typeof settingsSchema>;
export type OperationSettings = z.infer<typeof operationSettings>;

export interface SettingsProblem {
  path: (string | number)[];
  message: string;
}

/** The settings are malformed, or cannot be applied to this document. */
export class SettingsError extends Error {
  override name = 'SettingsError';
  readonly problems: SettingsProblem[];

  constructor(problems: SettingsProblem[]) {
    super(problems.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('\n'));
    this.problems = problems;
  }
}

const TYPE_WORDS: Record<string, string> = {
  array: 'a list, such as [a, b]',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number, without quotes or a unit',
  object: 'keys with their values',
  record: 'keys with their values',
  string: 'text; put it in quotes if it looks like something else',
};

function wrongType(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined
    ? 'This key is required.'
    : `Expected ${TYPE_WORDS[issue.expected] ?? issue.expected}.`;
}

/** The keys that the object at this path may have. */
function keysAt(root: z.ZodType, path: SettingsProblem['path']): string[] {
  const schema = path.reduce<unknown>((outer, key) => {
    const inner = outer instanceof z.ZodObject ? outer.shape[key] : itemsOf(outer);
    return inner instanceof z.ZodOptional ? inner.unwrap() : inner;
  }, root);
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

function itemsOf(schema: unknown): unknown {
  if (schema instanceof z.ZodRecord) return schema.valueType;
  return schema instanceof z.ZodArray ? schema.element : undefined;
}

/** Validates a value, with one problem per wrong or unknown key. */
export function parseWith<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value, { error: wrongType });
  if (result.success) return result.data;
  throw new SettingsError(
    result.error.issues.flatMap((issue) => {
      const path = issue.path.map((key) => (typeof key === 'number' ? key : String(key)));
      if (issue.code !== 'unrecognized_keys') return [{ path, message: issue.message }];
      const known = keysAt(schema, path);
      return issue.keys.map((key) => {
        const meant = closestName(key, known);
        return { path: [...path, key], message: `There is no such setting.${meant ? ` Did you mean ${meant}?` : ''}` };
      });
    }),
  );
}

export function parseSettings(value: unknown): Settings {
  return parseWith(settingsSchema, value ?? {});
}
