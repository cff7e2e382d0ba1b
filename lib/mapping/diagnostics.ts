import { groupBy } from '../base/group-by.ts';
import type { Diagnostic } from '../document/document.ts';

const NOTHING = 'Nothing to do.';
const WORKAROUNDS =
  'If calls are refused that the API would take, correct the document with an overlay, set `validate: false`, or add a parameter under `fixed` as `query:NAME`.';

// The codes of each severity, with what a person can do about them.

const ERRORS = {
  'missing-reference': 'Correct the `$ref`, or add what it points to.',
  'mapping-failed': 'Exclude the operation, and report the document as a bug.',
};

const WARNINGS = {
  'no-operations': 'Add operations under `paths`, or open the file that holds them.',
  'lost-operation': 'Correct the indentation or the spelling. Until then, the operation is not served as written.',
  'ignored-field': 'Correct the indentation or the spelling. Start a field of your own with `x-`.',
  'broken-reference': 'Correct the `$ref`, or add what it points to. Until then, that part is read as empty.',
  'unsupported-operation': 'Change what the message names, exclude the operation, or use the `default` preset.',
  'unmatched-setting': 'Check the spelling. Filters and `operations` use the raw name or `METHOD /path`.',
  waiting: 'Review the operations under Skipped. Exclude any that should stay out, and accept the rest.',
  'stale-restriction': 'Correct or remove the entry. Until then, the lock withholds what it restricted.',
  'lock-outdated': 'Review the change, and run `toolwright lock`.',
  'duplicate-name':
    'Give each operation its own operationId, or set `operations.<id>.name`. If the routes do the same, `exclude` all but one.',
  'name-taken': 'Choose another name, or rename the other operation too.',
  'invalid-fixed-value':
    'Correct the value, which is sent as it is. If the document is wrong, correct it with an overlay or set `validate: false`.',
  'invalid-parameter': `Give the parameter a \`name\` and an \`in\` of path, query, header or cookie. ${WORKAROUNDS}`,
  'undeclared-path-parameter': 'Declare the parameter, to give it a type and a description.',
  'unused-path-parameter': 'Add its placeholder to the path, or change its `in`.',
  'input-dropped': 'Use the `default` preset, which sends it.',
  'undeclared-credential': 'Declare it under `auth` so that the server sends it, or list it under `omit`.',
  'gateway-exposes-credential': 'Remove the parameter from the document before you deploy it to that gateway.',
  'unusable-scheme': 'Define the scheme in `components.securitySchemes`, or under `auth` with the same name.',
  'no-client-certificate':
    'Set `clientCertificate` on a server of your own. The page and hosted endpoints present none.',
  'no-server': 'Set `baseUrl` or `serverVariables`. Previews and samples work without them.',
  'server-overridden': 'If the operation needs its own host, set `operations.<id>.baseUrl`.',
  'server-path-dropped': 'Add the path to `baseUrl`, or set `pathPrefix: ""` if the API is at the root.',
  'invalid-schema': `Correct the schema at this place. ${WORKAROUNDS}`,
  'unsafe-number': 'Write the values as strings, if the API takes them that way.',
  'schema-loosened': 'List fields that you do not need under `omit`. Calls are still checked against the uncut schema.',
  'unguarded-route': 'Exclude this operation too, or use a credential that cannot reach the other one.',
  'unsupported-encoding':
    'Describe the format in `operations.<id>.description`, or declare the body with `schema` and `encoding`.',
  'aws-query-protocol': 'Use the GET form of the action.',
};

const NOTES = {
  'name-shortened': 'Choose a shorter name with `rename` or `operations.<id>.name`.',
  'name-reused': 'Check that no prompt or saved permission still means the other operation by this name.',
  'name-suffix-dropped': 'Set `operations.<id>.name` to keep the whole operationId.',
  'path-respelled': 'Write each placeholder as `{name}`.',
  'argument-renamed': 'Nothing to do: the request uses the original name.',
  'credential-hidden': "Set the security scheme's credential.",
  'header-managed': 'Set a value under `headers` if the API needs a particular one.',
  'constant-parameter': NOTHING,
  'api-version-default': 'Set `fixed` to send another version always.',
  'optional-segment': 'Set `required: true`, and drop the word "optional", if the API needs it.',
  'multi-segment': NOTHING,
  'empty-body': `Declare the fields of the body, if it has any. ${WORKAROUNDS}`,
  'strict-body': WORKAROUNDS,
  'other-body-type':
    'If the API treats them differently, remove the others with an overlay, or name the type under `headers` as `Content-Type`.',
  'upload-as-json': 'To send the content of a file, add the `/upload` path of the method to the document.',
  'text-body': 'Describe the format in `operations.<id>.description`, or declare a JSON body too.',
  'accept-argument': 'List `accept` under `omit` to hide it, or under `fixed` to choose once.',
  'https-preferred': 'Set `baseUrl` if you need plain HTTP.',
  'server-path-kept': 'Set `pathPrefix: ""` if the API is at the root.',
  'schemes-merged': NOTHING,
  'schemes-unapplied': 'Add `security` to the document to say which operation needs which scheme.',
  'suggest-fixed': 'Set the value under `fixed`: it saves tokens, and the model cannot choose another.',
  'likely-reads':
    'Check that each changes nothing, then paste the setting: `readOnly` keeps reads, and clients trust them.',
  'outbound-requests': NOTHING,
  'pattern-moved': 'Rewrite the pattern so that it is valid in JavaScript with the `u` flag.',
  'keyword-dropped': 'Nothing to do: the API checks it.',
  'enum-shortened': 'Say in the description where the values come from.',
  'one-of-relaxed': 'Add a `discriminator` to label the branches.',
  'read-only-removed': 'Remove `readOnly` from a property that requests may set.',
  'no-output-schema': 'Give every 2xx response the same JSON object schema.',
};

export const REMEDIES: Record<string, string> = { ...ERRORS, ...WARNINGS, ...NOTES };

type Code = keyof typeof ERRORS | keyof typeof WARNINGS | keyof typeof NOTES;

/** Records one finding; the pointer defaults to the place being mapped. */
export type Report = (code: Code, message: string, pointer?: string) => void;

export function reportInto(list: Diagnostic[], defaultPointer = '', operation?: string): Report {
  return (code, message, pointer = defaultPointer) => {
    const severity = code in ERRORS ? 'error' : code in WARNINGS ? 'warning' : 'info';
    list.push({ severity, code, message, pointer, ...(operation && { operation }) });
  };
}

/** One diagnostic for a finding that recurs word for word, so that a shared parameter is not reported 1,000 times. */
export function collapse(diagnostics: Iterable<Diagnostic>): Diagnostic[] {
  const groups = groupBy(diagnostics, ({ severity, code, message, pointer }) => {
    // Other warnings need a fix at each place; one setting fixes every use of a credential or a fixed value.
    const isGeneral = severity === 'info' || code === 'undeclared-credential' || code === 'invalid-fixed-value';
    return `${code} ${message} ${isGeneral ? '' : pointer}`;
  });
  return Array.from(groups.values(), (group) => {
    const first = group[0] as Diagnostic;
    const places = new Set(group.map(({ operation, pointer }) => operation ?? pointer));
    if (places.size === 1) return first;
    if (!first.operation) return { ...first, message: `${first.message} (${places.size} places)` };
    return { ...first, message: `${first.message} (${places.size} operations)`, operations: [...places] };
  });
}
