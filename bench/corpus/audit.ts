// Compares tools with the document that they came from. Nothing here or in what it imports is the product's code.
import { compileProblem } from './compile.ts';
import { at, type Fields, members, type Place, partsOf, propertiesOf, rootOf, typesOf } from './schemas.ts';
import { type SourceOperation, wireName } from './source.ts';

interface ListedTool {
  operation: string;
  name: string;
  inputSchema: Fields;
  /** The parameters that an argument fills. */
  sent: { name: string; location: string; argument: string }[];
  /** Of the body that it sends. */
  mediaType?: string;
}

interface Diagnostic {
  code: string;
  pointer: string;
  message: string;
  operation?: string;
  /** A note that recurs is given once, and points into the first of these. */
  operations?: string[];
}

export interface Listing {
  tools: ListedTool[];
  diagnostics: Diagnostic[];
}

export interface Finding {
  operation: string;
  kind: 'no tool' | 'bad tool' | 'lost parameter' | 'lost body' | 'lost field' | 'changed type';
  what: string;
  /** The code of the diagnostic that accounts for it. */
  excuse?: string;
}

/** One operation beside its tool. */
interface Pair {
  source: SourceOperation;
  tool: ListedTool;
  /** The code of a diagnostic of this operation that has one of these codes and stands where `pointerIn` says. */
  excuse(
    codes: string[],
    pointerIn: (source: SourceOperation) => string | undefined,
    quoting?: string,
  ): string | undefined;
  /** The pointers of the schemas that a diagnostic says were repaired. */
  repaired: Set<string>;
}

/** One entry for each input that was compared: nothing, or how it differs. */
type Compared = (Omit<Finding, 'operation'> | undefined)[];

const SAFE_NAME = /^[A-Za-z0-9_-]{1,64}$/;
const WITHHELD = [
  'credential-hidden',
  'header-managed',
  'constant-parameter',
  'unused-path-parameter',
  'invalid-parameter',
];
const HAS_FIELDS = /[/+]json|form-urlencoded|^multipart\/|\*\/\*/i;
const IS_TEXT = /^text\/|xml|json|yaml/i;

const itself = ({ pointer }: SourceOperation) => pointer;

/** `schema-loosened` names no field, so it excuses only a schema that has been cut back to its type, or to nothing. */
function loosened(pair: Pair, listed: Place[]): string | undefined {
  const isBare = ({ value }: Place) =>
    Object.keys(value).every((key) => /^(type|items|title|description)$/.test(key)) &&
    Object.keys(value.items ?? {}).length === 0;
  return listed.every(isBare) ? pair.excuse(['schema-loosened'], itself) : undefined;
}

/** Each declared type must be listed, and nothing else but null. */
function changedType(pair: Pair, what: string, declared: Place[], listed: Place[], owner = ''): Compared[number] {
  const [wanted, given] = [typesOf(declared), typesOf(listed)];
  if (wanted.length === 0) return undefined;
  // Where bytes can be sent, a file is an object with its content. A multipart body takes one for any string.
  const isPart = pair.tool.mediaType?.startsWith('multipart/') && what.startsWith('body.');
  const asObject = (type: string) => type.replace(isPart ? /file|string/ : /file/, 'object');
  const isItem = (type: string) => type.startsWith('array of');
  // A JSON Patch is a list of objects (RFC 6902), whatever schema the document puts under its media type.
  const takesSteps = what === 'body' && [...(pair.source.body?.keys() ?? [])].some((type) => /json-patch/.test(type));
  const lost = wanted.filter((type) => !given.includes(type) && !given.includes(type.replace('file', 'object')));
  const added = given
    .filter((type) => !wanted.includes(type) && !wanted.map(asObject).includes(type))
    .filter((type) => !(takesSteps && /^array( of object)?$/.test(type)))
    .filter((type) => !type.endsWith('null') && (!isItem(type) || wanted.some(isItem)));
  if (lost.length + added.length === 0) return undefined;
  const parts = declared.flatMap((schema) => partsOf(schema));
  const items = [...lost, ...added].every(isItem) ? parts.flatMap((part) => partsOf(at(part, 'items'))) : [];
  const pointers = [owner, ...[...parts, ...items].map(({ pointer }) => pointer)];
  const repair = pointers.some((pointer) => pointer && pair.repaired.has(pointer)) ? 'invalid-schema' : undefined;
  return {
    kind: 'changed type',
    what: `${what} is ${wanted.join(', ')} and became ${given.join(', ') || 'untyped'}`,
    excuse: repair ?? (added.length === 0 ? loosened(pair, listed) : undefined),
  };
}

function compareParameters(pair: Pair): Compared {
  const listed = new Map(members(rootOf(pair.tool.inputSchema), 'properties'));
  // A path's template may mark a name, as in `{name+}`, and may hold a query parameter, as in `/search?q={q}`.
  const sent = new Map(pair.tool.sent.map((each) => [wireName(each), each.argument]));
  return pair.source.parameters.map((parameter) => {
    const { name, location } = parameter;
    const what = wireName(parameter);
    const isInPath = location === 'path' || pair.source.key.includes(`={${name}}`);
    const spellings = isInPath ? [name, `${name}+`, `+${name}`, `${name}*`].map((each) => `path ${each}`) : [];
    const argument = [what, ...spellings].map((each) => sent.get(each)).find(Boolean);
    const schema = argument && listed.get(argument);
    if (schema) return changedType(pair, what, [parameter.schema], [schema], parameter.pointer);
    const codes = what === 'header authorization' ? [...WITHHELD, 'undeclared-credential'] : WITHHELD;
    // A recurring note points at the namesake in its first operation.
    const pointerIn = (source: SourceOperation) =>
      (source === pair.source ? parameter : source.parameters.find((each) => each.name === name))?.pointer;
    return { kind: 'lost parameter', what, excuse: pair.excuse(codes, pointerIn) };
  });
}

function compareBody(pair: Pair): Compared {
  const { source, tool } = pair;
  if (!source.body) return [];
  // The tool may choose among the media types, but not text where the API takes fields.
  const withFields = [...source.body.keys()].filter((type) => HAS_FIELDS.test(type));
  const choices = withFields.length > 0 ? withFields : [...source.body.keys()];
  const declared = source.body.get(choices.find((type) => type === tool.mediaType) ?? choices[0] ?? '');
  const isReadOnly = (schema: Place) => partsOf(schema, ['allOf']).some(({ value }) => value.readOnly === true);
  const fields = [...((declared && propertiesOf(declared)) ?? [])].filter(([, schemas]) => !schemas.some(isReadOnly));
  const hidden = (name: string) => pair.excuse(['credential-hidden'], itself, `\`body.${name}\``);

  const body = new Map(members(rootOf(tool.inputSchema), 'properties')).get('body');
  if (!body) {
    const excuse = fields.every(([name]) => hidden(name)) ? pair.excuse(['empty-body'], itself) : undefined;
    return [{ kind: 'lost body', what: 'body', excuse }];
  }
  const asText = withFields.length === 0 && pair.excuse(['text-body'], itself);
  if (asText) return [{ kind: 'changed type', what: 'body became text', excuse: asText }];
  const isBytes = withFields.length === 0 && choices.some((type) => type === tool.mediaType && !IS_TEXT.test(type));
  if (isBytes && fields.length === 0 && propertiesOf(body).has('base64')) return [undefined];

  const listed = propertiesOf(body);
  return [
    declared && changedType(pair, 'body', [declared], [body]),
    ...fields.map(([name, schemas]): Compared[number] => {
      const what = `body.${name}`;
      const given = listed.get(name);
      if (given) return changedType(pair, what, schemas, given);
      return { kind: 'lost field', what, excuse: hidden(name) ?? loosened(pair, [body]) };
    }),
  ];
}

function hasArrayWithoutItems(schema: Place): boolean {
  const { type, items } = schema.value;
  if ([type].flat().includes('array') && items === undefined) return true;
  const has = (key: string) => schema.value[key];
  const named = ['properties', '$defs', 'anyOf', 'oneOf', 'allOf'].filter(has).flatMap((key) => members(schema, key));
  const single = ['items', 'additionalProperties'].filter(has).map((key) => at(schema, key));
  return [...single, ...named.map(([, each]) => each)].some(hasArrayWithoutItems);
}

function shapeProblems({ name, inputSchema }: ListedTool): string[] {
  const properties = Object.entries(at(rootOf(inputSchema), 'properties').value);
  return [
    !SAFE_NAME.test(name) && `has the unsafe name ${name}`,
    (inputSchema.type !== 'object' || !inputSchema.properties) && 'has no plain object root',
    properties.some(([key]) => !SAFE_NAME.test(key)) && 'has an unsafe argument name',
    properties.some(([, it]) => !it || typeof it !== 'object' || '$ref' in it) &&
      'has an argument that is a bare reference',
    hasArrayWithoutItems(rootOf(inputSchema)) && 'has an array without items',
    Buffer.byteLength(JSON.stringify(inputSchema)) > 32_000 && 'is over 32 kB',
    compileProblem(inputSchema),
  ].filter((problem) => typeof problem === 'string');
}

/** Every difference between a document and its tools under `default`, with deprecated operations kept. */
export function audit(sources: SourceOperation[], { tools, diagnostics }: Listing) {
  const sourceOf = new Map(sources.map((source) => [source.key, source]));
  const repaired = new Set(diagnostics.filter(({ code }) => code === 'invalid-schema').map(({ pointer }) => pointer));
  const notes = new Map<string | undefined, Diagnostic[]>();
  for (const diagnostic of diagnostics) {
    for (const key of diagnostic.operations ?? [diagnostic.operation])
      notes.set(key, [...(notes.get(key) ?? []), diagnostic]);
  }

  const findings: Finding[] = [];
  const [names, served] = [new Set<string>(), new Set(tools.map(({ operation }) => operation))];
  let inputs = 0;
  for (const tool of tools) {
    const { operation } = tool;
    const [source, own] = [sourceOf.get(operation), notes.get(operation) ?? []];
    const problems = [
      ...(source ? [] : ['has no operation']),
      ...(names.has(tool.name) ? ['shares its name'] : []),
      ...own.filter(({ code }) => code === 'mapping-failed').map(({ message }) => message),
      ...shapeProblems(tool),
    ];
    names.add(tool.name);
    for (const what of problems) findings.push({ operation, kind: 'bad tool', what });
    if (!source) continue;
    const pair: Pair = {
      source,
      tool,
      excuse: (codes, pointerIn, quoting = '') =>
        own.find(({ code, pointer, message, operation: first }) => {
          const pointedInto = sourceOf.get(first ?? '');
          return codes.includes(code) && pointedInto && pointer === pointerIn(pointedInto) && message.includes(quoting);
        })?.code,
      repaired,
    };
    const compared = [...compareParameters(pair), ...compareBody(pair)];
    inputs += compared.length;
    for (const difference of compared) if (difference) findings.push({ operation, ...difference });
  }
  for (const { key, isOptedOut } of sources) {
    if (!served.has(key) && !isOptedOut) findings.push({ operation: key, kind: 'no tool', what: key });
  }
  return { findings, inputs };
}
