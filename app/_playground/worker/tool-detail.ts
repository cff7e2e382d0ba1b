import { type Json, type JsonObject, listOf, objectOf, own, textOf } from '../../../lib/base/json.ts';
import { isIdentifier } from '../../../lib/base/text.ts';
import { credentialHeader, credentialParts } from '../../../lib/call/credential-names.ts';
import { isWrite } from '../../../lib/call/write-status.ts';
import { chooseDisclosure } from '../../../lib/discovery/disclosure.ts';
import { type CredentialSlot, credentialSlots } from '../../../lib/export/credential-slots.ts';
import type { Catalog, Schema, SecurityScheme, Tool, ToolDefinition } from '../../../lib/mapping/catalog.ts';
import { strongestEntry } from '../../../lib/mapping/context.ts';
import { advertise } from '../../../lib/mapping/projection/advertise.ts';
import { needsConfirmation } from '../../../lib/mapping/restrictions/confirm.ts';
import { heldPins } from '../../../lib/mapping/restrictions/tool-access.ts';
import { selectArgument, withSelect } from '../../../lib/mapping/select-argument.ts';
import { sampleArguments } from '../../../lib/samples/arguments.ts';
import { documentedStatuses } from '../../../lib/samples/transport.ts';
import { withArguments, withSentAs } from './form-schema.ts';
import { previewGateway } from './preview-server.ts';
import { requiredOnly } from './required-only.ts';
import { findTool, session } from './session.ts';

export interface ArgumentView {
  /** As `fixed` names it: `owner`, `body.title`. */
  name: string;
  type: string;
  required: boolean;
  description: string;
}

export interface FixedView {
  name: string;
  value: Json;
  scope: 'tool' | 'all';
  /** It is sent, but takes the place of no argument: the body has no such field, or no longer has it. */
  isUndeclared: boolean;
}

/** Something that Try can call: an operation's tool, or one of search or code mode. */
export interface Callable {
  /** What its typed arguments are kept under. It outlasts a new name and a new schema. */
  key: string;
  name: string;
  schema: Schema;
  /** The schema that the form is built from. */
  form: Schema;
  /** For a tool that calls another by name: the form to use while it names this one. */
  calling?: { name: string; form: Schema };
  sample: JsonObject;
  /** The part of the sample that is required. */
  least: JsonObject;
  statuses: number[];
  writes: boolean;
  credentials: CredentialSlot[];
  /** What to set, when the tool has nowhere to send a request. */
  serverProblem?: string;
}

export type ToolDetail = NonNullable<ReturnType<typeof toolDetail>>;

export function toolDetail(key: string) {
  const tool = findTool(key);
  if (!tool) return undefined;
  const definition = advertise(tool);
  const { name, inputSchema } = definition;
  const { namespace } = tool.catalog.settings;
  return {
    key,
    /** The key under `operations` that an edit changes. */
    entry: strongestEntry(session().settings.operations, tool.catalog.operations, tool.operation),
    /** As the `name` setting has it: without the namespace. */
    bareName: name.slice(namespace ? namespace.length + 1 : 0),
    name,
    /** The description before any shortening, which is where an edit starts from. */
    description: tool.summary().description,
    json: JSON.stringify(definition, null, 2),
    /** Those that go to the API, and so can be fixed. */
    arguments: argumentsOf(inputSchema, inputSchema, '').filter((each) => each.name !== selectArgument(tool)),
    fixed: fixedOf(tool),
    isChecked: !tool.plan().unchecked,
    asksFirst: needsConfirmation(tool),
    callable: callableOf(tool),
  };
}

function argumentsOf(schema: Schema, root: Schema, prefix: string): ArgumentView[] {
  return Object.entries(objectOf(schema.properties)).flatMap(([name, value]) => {
    const property = {
      ...objectOf(own(objectOf(root.$defs), textOf(objectOf(value).$ref)?.split('/').at(-1) ?? '')),
      ...objectOf(value),
    };
    const isBody = prefix === '' && name === 'body' && Object.keys(objectOf(property.properties)).length > 0;
    if (isBody) return argumentsOf(property, root, 'body.');
    const required = listOf(schema.required).includes(name);
    return [{ name: prefix + name, type: typeOf(property), required, description: textOf(property.description) ?? '' }];
  });
}

function typeOf({ type, anyOf, oneOf }: Schema): string {
  return type ? [type].flat().join(' | ') : anyOf || oneOf ? 'union' : 'any';
}

/** The fixed values that reach this tool's requests. */
function fixedOf(tool: Tool): FixedView[] {
  return heldPins(tool).flatMap(({ key, entry: { pin, specific }, undeclared }) =>
    pin.kind === 'fixed'
      ? { name: key, value: pin.value, scope: specific ? 'tool' : 'all', isUndeclared: undeclared }
      : [],
  );
}

function callableOf(tool: Tool): Callable {
  const { server, security } = tool.plan();
  const schema = withSelect(tool.definition(), tool).inputSchema;
  return {
    key: tool.operation.key,
    name: tool.name,
    schema,
    form: formOf(tool, schema),
    sample: sampleArguments(tool) as JsonObject,
    least: requiredArguments(tool),
    statuses: documentedStatuses(tool),
    writes: isWrite(tool),
    credentials: credentialFields(
      tool.catalog,
      security.flat().map(({ scheme }) => scheme),
    ),
    serverProblem: 'problem' in server ? server.problem : undefined,
  };
}

function formOf(tool: Tool, schema = tool.definition().inputSchema): Schema {
  return withSentAs(schema, 'body', tool.plan().body?.kind);
}

function requiredArguments(tool: Tool): JsonObject {
  return requiredOnly(sampleArguments(tool) as JsonObject, tool.definition().inputSchema);
}

function credentialFields(catalog: Catalog, schemes: SecurityScheme[]): Callable['credentials'] {
  const headers = schemes.flatMap((scheme) =>
    credentialParts(scheme).map((part) => credentialHeader(scheme.name, part)),
  );
  return credentialSlots(catalog).filter(({ header }) => headers.includes(header));
}

/** The tools of search or code mode, with arguments that lead to the chosen operation. */
export function modeTools(key: string | undefined): Callable[] {
  const { catalog } = session();
  if (chooseDisclosure(catalog).mode === 'all') return [];
  const chosen = catalog.tools.find(({ operation }) => operation.key === key) ?? catalog.tools[0];
  const credentials = credentialFields(catalog, catalog.schemes());
  const listed = previewGateway(catalog).list();
  return listed
    .filter(({ name }) => !catalog.byName.has(name))
    .map((definition) => ({
      name: definition.name,
      schema: definition.inputSchema,
      ...modeForm(definition, chosen),
      statuses: [],
      writes: definition.name === 'call_write_tool' || (definition.name === 'run_code' && catalog.tools.some(isWrite)),
      credentials: /^(call|run)_/.test(definition.name) ? credentials : [],
    }));
}

type ModeForm = Pick<Callable, 'key' | 'form' | 'calling' | 'sample' | 'least'>;

/** A tool that names an operation keeps its arguments apart for each one. A query or a script is kept across them. */
function modeForm({ name, inputSchema }: ToolDefinition, chosen: Tool | undefined): ModeForm {
  const startingWith = (sample: JsonObject, named?: Tool) => ({
    key: named ? `${name} ${named.operation.key}` : name,
    form: withSentAs(inputSchema, 'code', 'text'),
    sample,
    least: sample,
  });
  if (!chosen) return startingWith({});
  if (name === 'describe_tool') return startingWith({ name: chosen.name }, chosen);
  if (name === 'run_code') {
    const member = isIdentifier(chosen.name) ? `.${chosen.name}` : `[${JSON.stringify(chosen.name)}]`;
    const code = `const result = await tools${member}(${JSON.stringify(requiredArguments(chosen))});\nreturn result;`;
    return startingWith({ code });
  }
  if (!name.startsWith('call_')) return startingWith({ query: chosen.summary().title ?? chosen.name });
  const called = [chosen, ...chosen.catalog.tools].find((tool) => isWrite(tool) !== (name === 'call_read_tool'));
  if (!called) return startingWith({});
  return {
    ...startingWith({ name: called.name, arguments: requiredArguments(called) }, called),
    sample: { name: called.name, arguments: sampleArguments(called) },
    calling: { name: called.name, form: withArguments(inputSchema, formOf(called)) },
  };
}

/** Every origin that a live call, and so a credential, may reach. */
export function origins(): string[] {
  return session().catalog.origins();
}
