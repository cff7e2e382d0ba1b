import { isObject, type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { memoize, oncePer } from '../../base/once.ts';
import { resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import type { Terms } from './words.ts';

const MAX_DEPTH = 1;
const MAX_NODES = 150;
const MAX_CHOICES = 20;
/** How many fields are read, shared out among a document's operations, so that indexing takes bounded time. */
const FIELDS = 3_000_000;
/** How strongly a word in each place says what an operation can do. A word of its title weighs 1. */
const WEIGHT = { field: 0.6, choice: 0.6, pathChoice: 0.8, description: 0.35, response: 0.25 };
const SCALE = { parameter: 0.8, nested: 0.5 };

/** The words of a parameter or a body, read from the document without translating its schema. */
export interface Vocabulary {
  /** The terms of its fields' names, values and descriptions, each with its weight. */
  terms: Map<string, number>;
  /** The terms that name it and the objects in it, each with the least depth at which it occurs. */
  typeNames: Map<string, number>;
  /** Its own fields, and whether each is required. */
  own: Map<string, boolean>;
  /** The values of its enum. */
  choices: string[];
}

/** The first keys of an object that many operations may share. */
export const firstKeys = oncePer((object: JsonObject) => Object.keys(object).slice(0, MAX_NODES));

export function createResolver(document: Document): (value: unknown) => JsonObject {
  const targetOf = memoize(($ref) => resolved(document, { $ref }));
  return (value) => {
    const { $ref } = objectOf(value);
    return typeof $ref === 'string' ? targetOf($ref) : objectOf(value);
  };
}

/** Operations that share a schema share its vocabulary. Nothing is read of a field that `hides` names. */
export function createVocabularyReader(
  resolve: ReturnType<typeof createResolver>,
  terms: Terms,
  operations: number,
  hides: (name: string) => boolean,
) {
  const emptyVocabulary = (): Vocabulary => ({ terms: new Map(), typeNames: new Map(), own: new Map(), choices: [] });

  function add(vocabulary: Vocabulary, text: string | undefined, weight: number): void {
    for (const term of terms(text ?? ''))
      if (weight > (vocabulary.terms.get(term) ?? 0)) vocabulary.terms.set(term, weight);
  }

  function choicesOf(schema: JsonObject): string[] {
    const values = listOf(schema.enum ?? resolve(schema.items).enum);
    return values.length > MAX_CHOICES ? [] : values.filter((value) => typeof value === 'string');
  }

  /** Breadth first, so that the budget goes to what is nearest. Of a response, only names are read. */
  function readSchema(root: JsonObject, isInput: boolean): Vocabulary {
    const vocabulary = emptyVocabulary();
    let left = FIELDS / operations;
    const queue: { schema: unknown; depth: number; name?: string }[] = [{ schema: root, depth: 0 }];
    for (const { schema, depth, name } of queue) {
      if (left < 0) break;
      const node = resolve(schema);
      const properties = objectOf(node.properties);
      const typeName = textOf(objectOf(schema).$ref)?.replace(/.*\//, '') ?? (node.properties ? name : '');
      for (const term of terms(typeName ?? ''))
        if (!vocabulary.typeNames.has(term)) vocabulary.typeNames.set(term, depth);
      for (const parts of [node.items && [node.items], node.allOf, node.oneOf, node.anyOf]) {
        for (const part of listOf(parts).slice(0, MAX_NODES - queue.length)) queue.push({ schema: part, depth, name });
      }
      if (depth > MAX_DEPTH) continue;
      const scale = SCALE.nested ** depth;
      if (isInput) for (const choice of choicesOf(node)) add(vocabulary, choice, WEIGHT.choice * scale);
      const required = listOf(node.required).slice(0, MAX_NODES);
      left -= firstKeys(properties).length;
      for (const field of firstKeys(properties)) {
        const inner = resolve(properties[field]);
        if (isInput && (inner.readOnly || hides(field))) continue;
        add(vocabulary, field, (isInput ? WEIGHT.field : WEIGHT.response) * scale);
        if (depth === 0) vocabulary.own.set(field, required.includes(field));
        if (isInput) for (const choice of choicesOf(inner)) add(vocabulary, choice, WEIGHT.choice * scale);
        if (isInput && depth === 0)
          add(vocabulary, textOf(objectOf(properties[field]).description ?? inner.description), WEIGHT.description);
        const scalar = typeof inner.type === 'string' && inner.type !== 'object' && inner.type !== 'array';
        if (!scalar && queue.length < MAX_NODES)
          queue.push({ schema: properties[field], depth: depth + 1, name: field });
      }
    }
    return vocabulary;
  }

  function bodyReader(isInput: boolean) {
    const vocabularies = new Map<JsonObject, Vocabulary>();
    return (holder: unknown): Vocabulary | undefined => {
      const content = objectOf(resolve(holder).content);
      const { schema } = objectOf(content[firstKeys(content)[0] ?? '']);
      if (!isObject(schema)) return undefined;
      const vocabulary = vocabularies.get(resolve(schema)) ?? readSchema(schema, isInput);
      vocabularies.set(resolve(schema), vocabulary);
      return vocabulary;
    };
  }

  const parameters = new Map<string, Vocabulary>();
  return {
    ofRequest: bodyReader(true),
    ofResponse: bodyReader(false),
    ofParameter(source: JsonObject): Vocabulary {
      const schema = resolve(source.schema);
      // Optional lists are mostly names of fields to sort or expand by, which say nothing of the operation.
      const choices = source.required || !schema.items ? choicesOf(schema) : [];
      const key = `${source.name} ${source.description} ${choices}`;
      let vocabulary = parameters.get(key);
      if (vocabulary) return vocabulary;
      vocabulary = { ...emptyVocabulary(), choices };
      add(vocabulary, textOf(source.name), WEIGHT.field * SCALE.parameter);
      add(vocabulary, textOf(source.description), WEIGHT.description * SCALE.parameter);
      for (const choice of choices)
        add(vocabulary, choice, source.in === 'path' ? WEIGHT.pathChoice : WEIGHT.choice * SCALE.parameter);
      parameters.set(key, vocabulary);
      return vocabulary;
    },
  };
}
