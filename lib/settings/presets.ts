export const PRESET_NAMES = ['default', 'oas2mcp', 'arion', 'scalar'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

/** Each point on which the modelled systems disagree. Code reads these fields and never asks for a preset's name. */
export interface Rules {
  /** The name of `GET /users/{id}` without an operationId: `get_users_id`, `get__users__id`, or no tool. */
  missingId: 'segments' | 'verbatim' | 'skip';
  /** What happens to the underscores that replace unsafe characters: runs merged and ends trimmed, ends trimmed, kept. */
  underscores: 'merge' | 'trim' | 'keep';
  /** Whether a derived name is made to start with a letter, as some model APIs require. */
  leadingLetter: boolean;
  duplicateName: 'stable-suffix' | 'count' | 'unsupported';
  maxNameLength: number;
  longName: 'hash' | 'unsupported';
  /** Whether a renamed or shortened tool's description ends with its operationId. */
  citeOperationId: boolean;
  namespaceSeparator: '_' | '.';
  title: boolean;
  description: 'plain' | 'joined' | 'first';
  annotations: 'rfc9110' | 'read-and-destroy' | 'none';
  deprecated: 'skip' | 'keep' | 'unsupported';
  headerParameters: 'argument' | 'drop' | 'drop-optional';
  cookieParameters: 'argument' | 'drop' | 'drop-optional';
  otherBodies: 'argument' | 'drop' | 'unsupported';
  /** Object parameters, unexploded or path arrays, and references to anything but a whole component. */
  complexInput: 'supported' | 'unsupported';
  argumentNames: 'safe' | 'identifier';
  references: 'auto' | 'inline' | 'definitions';
  readOnlyInput: 'remove' | 'keep';
  emptyRequired: 'omit' | 'keep';
  outputSchema: boolean;
  outputChoice: 'all-agree' | 'first';
  looseOutput: boolean;
  resultText: 'status-and-body' | 'body' | 'body-or-status';
  /** Whether a JSON body is also sent as `structuredContent` where no `outputSchema` demands it. */
  structuredContent: boolean;
  unsupported: 'skip' | 'fail';
  disclosure: 'auto' | 'all' | 'search';
  searchTools: 'search-describe-call' | 'tool_search';
  /** Whether tools take a JMESPath that trims their result. */
  selectArgument: boolean;
  /** Which response headers a result shows: those for a next step, or also `ETag` and the declared ones. */
  resultHeaders: 'next-step' | 'declared';
  /** Whether the parts of an `allOf` become one schema. */
  mergeAllOf: boolean;
  /** Whether a discriminator gives a titled branch for each type, and a `oneOf` without one becomes `anyOf`. */
  labelUnions: boolean;
  /** Whether an argument's description is plain text with hints, in place of its markup, title and examples. */
  rewriteDescriptions: boolean;
  /** Whether schemas get the `type` or `items` that they imply, and closed objects that nothing satisfies are opened. */
  repairSchemas: boolean;
  /** Whether calls take read-only fields, a partial PATCH, a number for a string and one value for a list. */
  lenientArguments: boolean;
  /** Whether a huge enum is listed by examples. */
  shortenEnums: boolean;
  /** The most JSON in one listed schema. Other systems have no limit, so their presets get a far higher one. */
  maxSchemaBytes: number;
  /** Whether the modelled system would list a credential as an argument. No preset does, but this one warns. */
  exposesCredentials: boolean;
  /** Whether a `baseUrl` without a path keeps that of a relative server or a Swagger `basePath`. */
  keepBasePath: boolean;
  vendorExtensions: boolean;
  vendorQuirks: boolean;
}

const standard: Rules = {
  missingId: 'segments',
  underscores: 'merge',
  leadingLetter: true,
  duplicateName: 'stable-suffix',
  maxNameLength: 64,
  longName: 'hash',
  citeOperationId: false,
  namespaceSeparator: '_',
  title: true,
  description: 'plain',
  annotations: 'rfc9110',
  deprecated: 'skip',
  headerParameters: 'argument',
  cookieParameters: 'argument',
  otherBodies: 'argument',
  complexInput: 'supported',
  argumentNames: 'safe',
  references: 'auto',
  readOnlyInput: 'remove',
  emptyRequired: 'omit',
  outputSchema: false,
  outputChoice: 'all-agree',
  looseOutput: true,
  resultText: 'status-and-body',
  structuredContent: false,
  unsupported: 'skip',
  disclosure: 'auto',
  searchTools: 'search-describe-call',
  selectArgument: true,
  resultHeaders: 'declared',
  mergeAllOf: true,
  labelUnions: true,
  rewriteDescriptions: true,
  repairSchemas: true,
  lenientArguments: true,
  shortenEnums: true,
  maxSchemaBytes: 32_000,
  exposesCredentials: false,
  keepBasePath: true,
  vendorExtensions: true,
  vendorQuirks: true,
};

const literal: Rules = {
  ...standard,
  description: 'joined',
  looseOutput: false,
  disclosure: 'all',
  selectArgument: false,
  resultHeaders: 'next-step',
  mergeAllOf: false,
  labelUnions: false,
  rewriteDescriptions: false,
  repairSchemas: false,
  lenientArguments: false,
  shortenEnums: false,
  maxSchemaBytes: 256_000,
  exposesCredentials: true,
  leadingLetter: false,
  keepBasePath: false,
  vendorExtensions: false,
  vendorQuirks: false,
};

export const PRESETS: Record<PresetName, Rules> = {
  default: standard,
  oas2mcp: {
    ...literal,
    missingId: 'verbatim',
    underscores: 'trim',
    duplicateName: 'count',
    citeOperationId: true,
    deprecated: 'keep',
    cookieParameters: 'drop',
    references: 'inline',
    readOnlyInput: 'keep',
    structuredContent: true,
  },
  arion: {
    ...literal,
    underscores: 'keep',
    duplicateName: 'unsupported',
    maxNameLength: 128,
    longName: 'unsupported',
    namespaceSeparator: '.',
    title: false,
    description: 'first',
    annotations: 'none',
    deprecated: 'unsupported',
    headerParameters: 'drop-optional',
    cookieParameters: 'drop-optional',
    otherBodies: 'unsupported',
    complexInput: 'unsupported',
    argumentNames: 'identifier',
    references: 'definitions',
    readOnlyInput: 'keep',
    outputSchema: true,
    outputChoice: 'first',
    resultText: 'body',
    unsupported: 'fail',
    disclosure: 'search',
    searchTools: 'tool_search',
  },
  scalar: {
    ...literal,
    missingId: 'skip',
    maxNameLength: 128,
    annotations: 'read-and-destroy',
    headerParameters: 'drop',
    cookieParameters: 'drop',
    otherBodies: 'drop',
    references: 'definitions',
    emptyRequired: 'keep',
    resultText: 'body-or-status',
  },
};
