export const CLIENT_NAMES = [
  'any',
  'claude',
  'claude-code',
  'codex',
  'cursor',
  'gemini',
  'gemini-cli',
  'openai',
  'vscode',
  'windsurf',
] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

/**
 * What a client, or a vendor's own API, refuses or cuts. An absent field means no known limit. Those of Claude Code,
 * Codex and Gemini CLI are measured: see e2e/clients.check.ts.
 */
export interface ClientProfile {
  label: string;
  /** The longest tool name that fits once the client has added its prefix for a server name of 12 characters. */
  maxNameLength?: number;
  /** Whether the client rewrites a name that does not fit, instead of refusing it. */
  rewritesNames?: boolean;
  namePattern?: RegExp;
  /** Whether its model sees `_` for each `-` in a name. */
  replacesHyphens?: boolean;
  argumentPattern?: RegExp;
  maxTools?: number;
  readsFirstPageOnly?: boolean;
  /** Whether it refuses to call a tool that tools/list did not show. */
  refusesUnlisted?: boolean;
  description?: { maxLength: number; beyond: 'cut' | 'refused' };
  maxArgumentDescriptionLength?: number;
  /** Beyond this the client strips an input schema until it fits. */
  maxSchemaBytes?: number;
  /** Keywords that never reach the model. */
  lostKeywords?: readonly string[];
  arraysNeedItems?: boolean;
  /** The client may append the server's instructions to every tool, so nothing is saved by saying it there. */
  repeatsInstructions?: boolean;
  /** Set when the client takes a subset of JSON Schema: no `$ref`, one type per node, enums of strings only. */
  subset?: { keywords: readonly string[]; formats: readonly string[] };
  /** The client cuts a longer result, counting all of its text. */
  maxResultChars?: number;
  /** Whether that limit is on UTF-8 bytes. */
  countsBytes?: boolean;
  /** How far a tool's `_meta` can raise `maxResultChars`. */
  raisedResultChars?: number;
}

const PLAIN_NAME = /^[\w-]+$/;
const CLAUDE_ARGUMENT = /^[\w.-]{1,64}$/;
const CONSTRAINTS = [
  'format',
  'pattern',
  'default',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'maxItems',
];

export const CLIENTS: Record<ClientName, ClientProfile> = {
  any: { label: 'Any client' },
  // Also for the API itself.
  claude: {
    label: 'Claude Desktop',
    maxNameLength: 45,
    namePattern: PLAIN_NAME,
    argumentPattern: CLAUDE_ARGUMENT,
    description: { maxLength: 2048, beyond: 'cut' },
  },
  'claude-code': {
    label: 'Claude Code',
    maxNameLength: 109,
    namePattern: PLAIN_NAME,
    argumentPattern: CLAUDE_ARGUMENT,
    description: { maxLength: 4096, beyond: 'cut' },
    refusesUnlisted: true,
    maxResultChars: 50_000,
    raisedResultChars: 500_000,
  },
  codex: {
    label: 'Codex',
    maxNameLength: 109,
    rewritesNames: true,
    namePattern: PLAIN_NAME,
    replacesHyphens: true,
    refusesUnlisted: true,
    maxSchemaBytes: 5000,
    repeatsInstructions: true,
    lostKeywords: CONSTRAINTS,
    // For OpenAI's own models. One that Codex does not know gets a quarter of it.
    maxResultChars: 48_000,
    countsBytes: true,
  },
  cursor: { label: 'Cursor', maxNameLength: 47, maxTools: 40 },
  gemini: {
    label: 'Gemini API',
    maxNameLength: 46,
    rewritesNames: true,
    maxTools: 512,
    arraysNeedItems: true,
    subset: {
      keywords: [
        'type',
        'title',
        'description',
        'format',
        'enum',
        'default',
        'nullable',
        'anyOf',
        'properties',
        'required',
        'items',
        'minItems',
        'maxItems',
        'minLength',
        'maxLength',
        'pattern',
        'minimum',
        'maximum',
      ],
      formats: ['date-time', 'enum'],
    },
  },
  // It sends schemas in a newer field of the API, which takes all of JSON Schema.
  'gemini-cli': {
    label: 'Gemini CLI',
    maxNameLength: 46,
    rewritesNames: true,
    maxTools: 512,
    readsFirstPageOnly: true,
    refusesUnlisted: true,
    maxResultChars: 40_000,
  },
  openai: {
    label: 'OpenAI API',
    maxNameLength: 64,
    namePattern: PLAIN_NAME,
    maxTools: 128,
    description: { maxLength: 1024, beyond: 'refused' },
    arraysNeedItems: true,
  },
  vscode: {
    label: 'VS Code',
    maxNameLength: 47,
    maxTools: 128,
    maxArgumentDescriptionLength: 1024,
    lostKeywords: CONSTRAINTS,
    arraysNeedItems: true,
  },
  windsurf: { label: 'Windsurf', maxTools: 100 },
};
