// A PATCH may take an object to merge (RFC 7396) or a list of steps (RFC 6902). The value says which it is.

import { type Json, type JsonObject, objectOf, textOf } from '../../base/json.ts';
import { essence } from '../../base/media-type.ts';
import { child, resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { propertiesOf } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import type { Schema } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { withSentence } from '../plain-text.ts';
import { isStep } from '../translation/merge-patch.ts';
import { type BodyMedia, readMedia } from './body-media.ts';
import type { Input } from './input.ts';

const STEP: Schema = {
  type: 'object',
  properties: {
    op: { type: 'string', enum: ['add', 'remove', 'replace', 'move', 'copy', 'test'] },
    path: { type: 'string', description: 'A JSON pointer, such as /items/0/name.' },
    from: { type: 'string' },
    value: {},
  },
  required: ['op', 'path'],
};

const isMergePatchType = (type: string) => essence(type) === 'application/merge-patch+json';
const isJsonPatchType = (type: string) => essence(type) === 'application/json-patch+json';

function listsSteps(document: Document, schema: Json | undefined): boolean {
  return isStep(resolved(document, resolved(document, schema).items));
}

/** Whether the schema under the JSON Patch type describes a resource. ASP.NET lists that type for every JSON body. */
function describesResource(document: Document, { source }: BodyMedia): boolean {
  const schema = resolved(document, source.schema);
  // It also describes a list of steps by the class that holds it.
  const { operations, contractResolver } = propertiesOf(schema);
  if (isStep(schema) || contractResolver || listsSteps(document, operations)) return false;
  return Boolean(schema.properties || schema.allOf || schema.anyOf || schema.oneOf);
}

/** The media type for an object, and the one for a list where the operation takes both. */
export function patchForms(
  { document, operation, settings }: OperationContext,
  content: JsonObject,
  chosen: BodyMedia,
): { media: BodyMedia; steps?: BodyMedia } {
  if (!settings.rules.vendorQuirks || chosen.kind !== 'json') return { media: chosen };
  if (Object.keys(content).length < 2 && !isJsonPatchType(chosen.key)) return { media: chosen };
  const all = Object.entries(content).map(([key, value]) => readMedia(document, key, resolved(document, value)));
  const json = all.filter(({ kind }) => kind === 'json');
  const merge = json.find(({ key }) => isMergePatchType(key));
  const steps =
    all.find(({ key }) => isJsonPatchType(key)) ??
    (merge && json.find((each) => each !== merge && listsSteps(document, each.source.schema)));
  const others = json.filter((each) => each !== steps);
  const wanted = Object.entries(settings.headers).find(([name]) => /^content-type$/i.test(name))?.[1];
  const named = others.find(({ key }) => wanted && essence(key) === essence(wanted));
  const media = named ?? (steps && merge) ?? (steps?.key === chosen.key ? others[0] : undefined) ?? chosen;
  if (!steps || (!merge && operation.method !== 'PATCH')) return { media };

  if (resolved(document, media.source.schema).type !== 'array')
    return merge || others.length === 0 || !describesResource(document, steps) ? { media, steps } : { media };
  if (!listsSteps(document, steps.source.schema)) return { media };
  // A generator that has one schema for all types gives a merge patch that of the steps.
  return media === merge ? { media: { ...merge, source: { schema: { type: 'object' } } }, steps } : { media: steps };
}

/** The schema of one step: the document's, unless it gives both forms the schema of an object, as Kubernetes does. */
export function stepSchema(input: Input, steps: BodyMedia, contentPointer: string): Schema {
  const { translator } = input;
  const unit = translator.translate(() => steps.source.schema, `${child(contentPointer, steps.key)}/schema`);
  const declared = translator.expand(unit.schema);
  const items = objectOf(declared.items);
  if (!typesOf(declared).includes('array') || Object.keys(items).length === 0) return STEP;
  input.use(unit);
  return items;
}

/** An object's schema, which now takes a list of steps too. */
export function withSteps(object: Schema, step: Schema, objectType: string): Schema {
  const { description, ...rest } = object;
  const forObject = isMergePatchType(objectType)
    ? 'An object is a merge patch: null removes a field, and a list in it replaces the whole list. '
    : '';
  const guide = withSentence(textOf(description), `${forObject}A list of steps is a JSON Patch.`);
  // An object's keywords pass over a list, so both fit one schema, and its fields stay where readers look for them.
  if (!(rest.anyOf || rest.oneOf || rest.allOf || rest.enum || rest.not))
    return { ...rest, type: [...new Set(['object', 'array', ...typesOf(rest)])], items: step, description: guide };
  return {
    anyOf: [
      { type: 'object', ...rest },
      { type: 'array', items: step },
    ],
    description: guide,
  };
}
