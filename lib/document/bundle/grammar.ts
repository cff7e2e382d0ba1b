import { own } from '../../base/json.ts';
import { METHODS, VENDOR_PATHS } from '../paths.ts';

/**
 * What stands at a place in a document. The same `$ref` key is a reference in a schema and data in an example,
 * and where its target belongs depends on who refers to it. `name*` is a map or a list of `name`.
 */
export type Kind = string;

/** Not searched for references. */
export const DATA = 'data';
/** Any other field. People split these out too (`info`, `tags`, a long `description`), so references are followed. */
const PLAIN = 'plain';

const each = (keys: string, kind: Kind) => Object.fromEntries(keys.split(' ').map((key) => [key, kind]));

const LITERALS = each('example default const x-example', DATA);
const CONTENT = { ...LITERALS, schema: 'schema', items: 'schema', content: 'mediaType*', examples: 'example*' };
const ENCODINGS = { encoding: 'encoding*', prefixEncoding: 'encoding*', itemEncoding: 'encoding' };

/** Where OpenAPI 3 and Swagger 2.0 keep the shared objects of each kind. */
export const SECTIONS: Record<Kind, string> = {
  schema: 'schemas',
  parameter: 'parameters',
  response: 'responses',
  requestBody: 'requestBodies',
  header: 'headers',
  example: 'examples',
  link: 'links',
  callback: 'callbacks',
  securityScheme: 'securitySchemes',
};
export const SWAGGER_SECTIONS: Record<Kind, string> = {
  schema: 'definitions',
  parameter: 'parameters',
  response: 'responses',
};

const collectionsOf = (sections: Record<Kind, string>) =>
  Object.fromEntries(Object.entries(sections).map(([kind, section]) => [section, `${kind}*`]));

const FIELDS: Record<Kind, Record<string, Kind>> = {
  document: {
    ...collectionsOf(SWAGGER_SECTIONS),
    ...each(`paths ${VENDOR_PATHS}`, 'paths'),
    ...each('webhooks x-webhooks', 'pathItem*'),
    components: 'components',
  },
  components: { ...collectionsOf(SECTIONS), pathItems: 'pathItem*', mediaTypes: 'mediaType*' },
  pathItem: { ...each(METHODS.join(' '), 'operation'), additionalOperations: 'operation*', parameters: 'parameter*' },
  operation: { parameters: 'parameter*', requestBody: 'requestBody', responses: 'responses', callbacks: 'callback*' },
  parameter: CONTENT,
  header: CONTENT,
  requestBody: CONTENT,
  response: { ...CONTENT, examples: DATA, headers: 'header*', links: 'link*' },
  mediaType: { ...CONTENT, ...ENCODINGS, itemSchema: 'schema' },
  encoding: { ...ENCODINGS, headers: 'header*' },
  example: each('value dataValue', DATA),
  link: each('parameters requestBody', DATA),
  schema: {
    ...LITERALS,
    ...each('items additionalItems unevaluatedItems contains contentSchema not if then else', 'schema'),
    ...each('additionalProperties unevaluatedProperties propertyNames', 'schema'),
    ...each('properties patternProperties dependentSchemas dependencies $defs definitions', 'schema*'),
    ...each('allOf anyOf oneOf prefixItems', 'schema*'),
    examples: DATA,
    enum: `${DATA}*`,
  },
};

/** Objects whose other keys, extensions apart, all hold one kind. */
const PATTERNED: Record<Kind, Kind> = { paths: 'pathItem', callback: 'pathItem', responses: 'response' };

/** The kind of a field or an item. A list where one object is expected, such as a tuple in `items`, holds that kind. */
export function kindAt(parent: Kind, key: string | number): Kind {
  if (parent.endsWith('*')) return parent.slice(0, -1);
  if (typeof key === 'number') return parent;
  return own(FIELDS[parent], key) ?? (key.startsWith('x-') ? DATA : (PATTERNED[parent] ?? PLAIN));
}
