import { messageOf } from '../base/errors.ts';
import type { Diagnostic } from '../document/document.ts';
import { withoutReadOnly } from '../schema/fields.ts';
import { assemble } from '../schema/references.ts';
import type { CallPlan, Catalog, Schema, Tool, ToolDefinition } from './catalog.ts';
import type { OperationContext } from './context.ts';
import { reportInto } from './diagnostics.ts';
import { planAccept } from './inputs/accept.ts';
import { planBody } from './inputs/body.ts';
import { declaredParameters } from './inputs/declared-parameters.ts';
import { createInput } from './inputs/input.ts';
import { planParameters, serverQueryPlans } from './inputs/parameters.ts';
import { buildOutputSchema } from './output-schema.ts';
import { uncheckedSchema } from './projection/rules-as-prose.ts';
import { pinEntries } from './restrictions/pinned-arguments.ts';
import { reservedNames } from './restrictions/pinned-keys.ts';
import { planUnchecked } from './restrictions/unchecked-names.ts';
import { securityOf } from './security/requirements.ts';
import { serverOf } from './security/servers.ts';
import { summarize } from './summary.ts';
import { MAX_ENUM_VALUES, withShortEnums } from './translation/annotations.ts';
import type { Unit } from './translation/definitions.ts';
import { translatorFor } from './translation/translator.ts';

interface Planned {
  plan: CallPlan;
  advertised: Schema;
  units: Unit[];
  pins: ReturnType<Tool['pins']>;
}

const OTHER_ARGUMENTS = { additionalProperties: true, description: 'Any other argument is sent in the query.' };

function planCall(context: OperationContext): Planned {
  const translator = translatorFor(context.document, context.settings.rules, 'input');
  const input = createInput(context, translator);
  const declared = declaredParameters(context.document, context.operation, context.report);
  const server = serverOf(context);
  const security = securityOf(context, declared, 'url' in server ? server.url : undefined);
  const parameters = planParameters(context, input, declared, security);
  if ('url' in server) parameters.push(...serverQueryPlans(server.query, parameters));
  const body = planBody(context, input, security);
  const accept = planAccept(context, input, declared);
  for (const { key, pin, specific } of input.pins) {
    if (specific)
      context.report('unmatched-setting', `\`${key}\` in this operation's \`${pin.kind}\` matches no argument.`);
  }
  const unchecked = planUnchecked(context, input, { declared, parameters, body });
  const { full, advertised } = input.schemas();
  if (unchecked?.takesUndeclared) Object.assign(advertised, OTHER_ARGUMENTS);
  const address = 'url' in server ? { url: server.url } : server;
  const target = input.problem === undefined ? address : { problem: input.problem };
  const reserved = reservedNames(input, parameters);
  const { resolve } = translator;
  const lenient = context.settings.rules.lenientArguments;
  const plan = {
    schema: full,
    resolve,
    lenient,
    unchecked,
    parameters,
    body,
    reserved,
    accept,
    server: target,
    security,
  };
  const applied = input.entries.filter((entry) => !input.pins.has(entry));
  const pins = { applied, unapplied: [...input.pins], fixed: input.fixed };
  return { plan, advertised, units: input.units, pins };
}

function advertisedSchema(context: OperationContext, { advertised, plan }: Planned): Schema {
  const { document, settings, report } = context;
  const { rules } = settings;
  const translator = translatorFor(document, rules, 'input');
  let shortened = false;
  const shape = (schema: Schema) => {
    const listed = translator.hasReadOnly() ? withoutReadOnly(schema) : schema;
    const shaped = rules.shortenEnums ? withShortEnums(listed) : listed;
    shortened ||= shaped !== listed;
    return shaped;
  };
  const { schema, loss } = assemble(shape(advertised), (reference) => shape(plan.resolve(reference)), rules);
  if (shortened)
    report(
      'enum-shortened',
      `An enum of over ${MAX_ENUM_VALUES} values is advertised by examples; calls are checked against all of it.`,
    );
  if (loss === 'size')
    report(
      'schema-loosened',
      `The input schema passes ${rules.maxSchemaBytes / 1000} kB, so its deepest optional parts are advertised by type alone.`,
    );
  if (loss === 'cycles') report('schema-loosened', "This preset's system cuts a recursive schema where it repeats.");
  return plan.unchecked ? uncheckedSchema(schema, plan.unchecked.required) : schema;
}

/** A class, since a catalog holds tens of thousands of these and most are never built. */
export class MappedTool implements Tool {
  readonly name: string;
  readonly #context: OperationContext;
  /** A function, because a Catalog is made after its tools. */
  readonly #catalog: () => Catalog;
  readonly #found: Diagnostic[] = [];
  #summary: ReturnType<Tool['summary']> | undefined;
  #planned: Planned | undefined;
  #definition: ToolDefinition | undefined;
  #unchecked: Tool | undefined;

  constructor(name: string, context: OperationContext, catalog: () => Catalog) {
    this.name = name;
    this.#context = context;
    this.#catalog = catalog;
  }

  get catalog() {
    return this.#catalog();
  }

  get operation() {
    return this.#context.operation;
  }

  get pinned() {
    return this.#context.chosen.pinned === true;
  }

  summary() {
    this.#summary ??= summarize(this.#context, this.name, this.catalog);
    return this.#summary;
  }

  plan() {
    return this.#plan().plan;
  }

  unchecked(): Tool {
    const chosen = { ...this.#context.chosen, validate: false };
    this.#unchecked ??= new MappedTool(this.name, { ...this.#context, chosen, used() {} }, this.#catalog);
    return this.#unchecked;
  }

  pins() {
    return this.#plan().pins;
  }

  definition() {
    this.#definition ??= this.#define();
    return this.#definition;
  }

  /** What building this tool found, and the translated pieces whose findings belong to it too. */
  findings(): { diagnostics: Diagnostic[]; units: Unit[] } {
    this.definition();
    return { diagnostics: this.#found, units: this.#plan().units };
  }

  #reporting(): OperationContext {
    return { ...this.#context, report: reportInto(this.#found, this.operation.pointer, this.operation.key) };
  }

  #plan(): Planned {
    try {
      this.#planned ??= planCall(this.#reporting());
    } catch (error) {
      this.#planned = this.#failed(error);
    }
    return this.#planned;
  }

  #define(): ToolDefinition {
    const { annotations, ...summary } = this.summary();
    const context = this.#reporting();
    const planned = this.#plan();
    try {
      const inputSchema = advertisedSchema(context, planned);
      const outputSchema = context.settings.outputSchema
        ? buildOutputSchema(context, planned.plan.accept.argument !== undefined)
        : undefined;
      return { ...summary, inputSchema, ...(outputSchema && { outputSchema }), ...(annotations && { annotations }) };
    } catch (error) {
      this.#planned = this.#failed(error);
      return { ...this.summary(), inputSchema: this.#planned.advertised };
    }
  }

  /** One operation that defeats the mapping must not cost the others their tools. */
  #failed(error: unknown): Planned {
    const problem = `${this.operation.key} could not be mapped: ${messageOf(error)}`;
    this.#reporting().report('mapping-failed', problem);
    const schema = { type: 'object', properties: {} };
    const nothing = { parameters: [], reserved: [], accept: {}, security: [] };
    const plan = { ...nothing, schema, resolve: () => ({}), server: { problem } };
    return {
      plan,
      advertised: schema,
      units: [],
      pins: { applied: pinEntries(this.#context), unapplied: [], fixed: [] },
    };
  }
}
