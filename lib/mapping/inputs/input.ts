import { put } from '../../base/json.ts';
import { branchesOf } from '../../schema/keywords.ts';
import { typeKeyword, typesOf } from '../../schema/types.ts';
import type { FixedInput, Pin, PinEntry, ReservedName, Schema } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { pinEntries, strongestFirst } from '../restrictions/pinned-arguments.ts';
import type { Unit } from '../translation/definitions.ts';
import type { Translator } from '../translation/translator.ts';

/** Collects one tool's arguments while its parameters and body are planned. */
export interface Input {
  translator: Translator;
  units: Unit[];
  /** The entries of `fixed` and `omit` that nothing has taken yet. */
  pins: Set<PinEntry>;
  /** Every entry that may apply, strongest first. */
  entries: PinEntry[];
  /** The wire names that are pinned here: in the query, in the body, and in other parameters. */
  pinned: Record<'query' | 'body' | 'other', ReservedName[]>;
  fixed: FixedInput[];
  /** Why no call can be made, if so. */
  problem?: string;
  /** Records a translated piece and gives it as an argument's schema. */
  use(unit: Unit): Schema;
  /** `advertised` is a tidier schema to list, when calls accept more than is worth saying. */
  add(name: string, schema: Schema, required: boolean, advertised?: Schema): void;
  has(name: string): boolean;
  take(entry: PinEntry): void;
  /** The strongest entry for one of these names, or for another spelling that `isAlike` accepts. */
  takePin(names: string[], isAlike?: (entry: PinEntry) => boolean): Pin | undefined;
  /** Records what a pin's value must fit, if it is a fixed one. */
  noteFixed(pin: Pin, schemas: FixedInput['schemas'], isJson: boolean): void;
  refuse(problem: string): void;
  schemas(): { full: Schema; advertised: Schema };
}

/** Clients send an argument as JSON text when its schema is a bare reference or a union without a type. */
function withVisibleType(schema: Schema, translator: Translator): Schema {
  const expanded = translator.expand(schema);
  if (expanded.type !== undefined) return expanded;
  const branches = [...branchesOf(expanded, 'anyOf'), ...branchesOf(expanded, 'oneOf')];
  if (branches.length === 0) return expanded;
  const types = branches.map((branch) => typesOf(translator.expand(branch)));
  const isObjectUnion = types.every(
    (each) => each.length > 0 && each.every((type) => type === 'object' || type === 'null'),
  );
  return isObjectUnion ? { type: typeKeyword(types.flat()), ...expanded } : expanded;
}

export function createInput(context: OperationContext, translator: Translator): Input {
  const { rules } = context.settings;
  const full: Schema = {};
  const advertised: Schema = {};
  const required: string[] = [];
  const root = (properties: Schema) => ({
    type: 'object',
    properties,
    ...((required.length > 0 || rules.emptyRequired === 'keep') && { required }),
  });
  // One entry may name several parameters, such as an `id` in both the path and the query.
  const all = pinEntries(context);
  const input: Input = {
    translator,
    units: [],
    pins: new Set(all),
    entries: all,
    pinned: { query: [], body: [], other: [] },
    fixed: [],
    use(unit) {
      input.units.push(unit);
      return rules.repairSchemas ? withVisibleType(unit.schema, translator) : unit.schema;
    },
    add(name, schema, isRequired, listed = schema) {
      put(full, name, schema);
      put(advertised, name, listed);
      if (isRequired) required.push(name);
    },
    has: (name) => Object.hasOwn(full, name),
    take(entry) {
      input.pins.delete(entry);
      if (!entry.specific) context.used(entry.pin.kind, entry.key);
    },
    takePin(names, isAlike) {
      if (all.length === 0) return undefined;
      const found = all
        .map((entry) => ({ entry, exact: names.includes(entry.key) }))
        .filter(({ entry, exact }) => exact || isAlike?.(entry));
      for (const { entry } of found) input.take(entry);
      return strongestFirst(found)[0]?.entry.pin;
    },
    noteFixed(pin, schemas, isJson) {
      const entry = all.find((each) => each.pin === pin);
      if (entry && pin.kind === 'fixed') input.fixed.push({ key: entry.key, value: pin.value, schemas, isJson });
    },
    refuse(problem) {
      input.problem ??= problem;
      context.report('unsupported-operation', problem);
    },
    schemas: () => ({ full: root(full), advertised: root(advertised) }),
  };
  return input;
}
