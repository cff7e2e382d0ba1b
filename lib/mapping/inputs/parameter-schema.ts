import { type Json, type JsonObject, objectOf, textOf } from '../../base/json.ts';
import { dereference } from '../../base/pointer.ts';
import type { Site } from '../context.ts';
import { withSentence } from '../plain-text.ts';
import type { Unit } from '../schema/definitions.ts';
import type { Translator } from '../schema/translator.ts';
import type { Declared } from './declared-parameters.ts';

/** The keywords that Swagger writes on the parameter itself, as some 3.x documents still do. */
const SWAGGER_KEYWORDS = ['type', 'format', 'items', 'enum', 'default', 'minimum', 'maximum', 'pattern'];

export function contentOf(source: JsonObject): [mediaType: string, media: JsonObject] | undefined {
  const [entry] = source.schema === undefined ? Object.entries(objectOf(source.content)) : [];
  return entry && [entry[0], objectOf(entry[1])];
}

function joinedDescription(outer: string | undefined, inner: string | undefined): string | undefined {
  if (!outer || !inner || outer.includes(inner)) return outer ?? inner;
  return inner.includes(outer) ? inner : withSentence(outer.trim(), inner);
}

/** The parameter's schema with what the parameter itself says about the value. */
function describedSchema({ document, settings: { rules } }: Site, source: JsonObject): Json {
  const written = source.schema ?? contentOf(source)?.[1].schema;
  const bare = SWAGGER_KEYWORDS.filter((keyword) => source[keyword] !== undefined).map((keyword) => [
    keyword,
    source[keyword],
  ]);
  const schema: JsonObject =
    written === undefined ? { type: 'string', ...Object.fromEntries(bare) } : objectOf(written);
  const [outer, inner] = [textOf(source.description), textOf(schema.description)];
  if (!rules.rewriteDescriptions) return { ...schema, description: outer ?? inner };
  const named = dereference(document, Object.values(objectOf(source.examples))[0])?.value;
  return {
    ...schema,
    title: undefined,
    description: joinedDescription(outer, inner),
    example: source.example ?? named?.value ?? named?.dataValue ?? schema.example,
    deprecated: source.deprecated ?? schema.deprecated,
  };
}

export function parameterUnit(site: Site, translator: Translator, { source, pointer, variant }: Declared): Unit {
  return translator.translate(() => describedSchema(site, source), `${pointer}/schema`, variant);
}
