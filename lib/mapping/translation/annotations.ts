import { isInexact, type Json, type JsonObject, listOf, textOf } from '../../base/json.ts';
import { enumShortener, FLAGS, type Schema, without } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { everywhere } from '../../schema/walk.ts';
import { plainText, withSentence } from '../plain-text.ts';
import { isPortablePattern } from './assertions.ts';
import type { TranslationContext } from './definitions.ts';
import { ENUM_NAMES } from './keyword-groups.ts';

export const MAX_ENUM_VALUES = 100;
const SHOWN_ENUM_VALUES = 12;
const MAX_EXAMPLE_LENGTH = 60;
const MAX_PATTERN_HINT = 200;
const MAX_NAMED_VALUES = 100;
/** Converted Postman collections give `{{PAGE_ID}}` or `<string>`, which a model would send as it stands. */
const EXAMPLE_STAND_IN = /^(\{\{[\w$.-]+\}\}|<\w+>)$/;

function exampleHint(source: JsonObject, description: string): string | undefined {
  const example = source.example ?? listOf(source.examples)[0];
  const isPlain = (value: Json | undefined) => typeof value === 'string' || typeof value === 'number';
  if (!(Array.isArray(example) ? example.length > 0 && example.every(isPlain) : isPlain(example))) return undefined;
  const tellsNothingNew =
    source.enum !== undefined ||
    source.const !== undefined ||
    example === source.default ||
    example === '' ||
    example === 'string' ||
    (typeof example === 'string' && (description.includes(example) || EXAMPLE_STAND_IN.test(example)));
  if (tellsNothingNew || isInexact(example)) return undefined;
  const text = JSON.stringify(example);
  return text.length <= MAX_EXAMPLE_LENGTH ? `Example: ${text}` : undefined;
}

/** `enum: [0, 1, 2]` gives a model nothing to choose by. */
function enumNamesHint(source: JsonObject, description: string): string | undefined {
  const values = listOf(source.enum);
  if (typeof values[0] !== 'number' || values.length > MAX_NAMED_VALUES || isInexact(values)) return undefined;
  const names = listOf(ENUM_NAMES.map((keyword) => source[keyword]).find(Boolean)).map((name) => textOf(name) ?? '');
  if (names.length !== values.length || names.every((name) => description.includes(name))) return undefined;
  return `${values.map((value, index) => `${value} = ${names[index]}`).join(', ')}.`;
}

/** Some clients drop `format`, and none reads `example`, so the description repeats them. */
function withHints(source: JsonObject, plain: string): string {
  let description = plain;
  if (source.deprecated === true && !/deprecated/i.test(description)) description = `Deprecated. ${description}`.trim();
  const { format, pattern } = source;
  const isString = typesOf(source).includes('string');
  if (
    isString &&
    typeof format === 'string' &&
    !/^(|binary|string|password)$/.test(format) &&
    !description.includes(format)
  ) {
    description = withSentence(description, `Format: ${format === 'byte' ? 'base64' : format}.`);
  }
  if (typeof pattern === 'string' && pattern.length <= MAX_PATTERN_HINT && !isPortablePattern(pattern)) {
    description = withSentence(description, `Pattern: ${pattern}`);
  }
  const values = enumNamesHint(source, description) ?? exampleHint(source, description);
  return values ? withSentence(description, values) : description;
}

/** Writes the source's annotations onto a schema. `hinted` is whether it has any beyond a title and a description. */
export function annotate(
  { rules: { rewriteDescriptions }, direction, report }: TranslationContext,
  schema: Schema,
  source: JsonObject,
  pointer: string,
  hinted: boolean,
): Schema {
  if (hinted && source.default !== undefined) {
    if (!isInexact(source.default)) schema.default = source.default;
    else
      report('unsafe-number', 'The default holds a number too large to keep exact, so it is not advertised.', pointer);
  }
  const written = textOf(source.description);
  let description = rewriteDescriptions && written ? plainText(written) : written;
  const title = rewriteDescriptions && written ? undefined : textOf(source.title);
  if (title) schema.title = title;
  if (hinted && rewriteDescriptions && direction === 'input') description = withHints(source, description ?? '');
  if (description) schema.description = description;
  if (rewriteDescriptions || !hinted) return schema;

  for (const flag of FLAGS) if (typeof source[flag] === 'boolean') schema[flag] = source[flag];
  if (source.example !== undefined && !isInexact(source.example)) schema.example = source.example;
  if (Array.isArray(source.examples) && !isInexact(source.examples)) schema.examples = source.examples;
  return schema;
}

/** Generators title each property with its own name, which tells a model nothing. */
export function withoutEchoedTitle(schema: Schema, name: string): Schema {
  if (typeof schema.title !== 'string') return schema;
  const letters = (text: string) => text.toLowerCase().replace(/[\s_-]/g, '');
  return letters(schema.title) === letters(name) ? without(schema, 'title') : schema;
}

/** A huge enum costs tokens on every turn. Calls are still validated against all of it. */
export const withShortEnums = everywhere(
  enumShortener(MAX_ENUM_VALUES, SHOWN_ENUM_VALUES, (rest, note) => ({
    ...rest,
    description: withSentence(textOf(rest.description), `One of ${note}.`),
  })),
);
