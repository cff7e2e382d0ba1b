import { type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { memoize, oncePer } from '../../base/once.ts';
import { INTENT_OF_VERB, type Intent } from '../../base/verbs.ts';
import type { Catalog, Operation, Tool } from '../../mapping/catalog.ts';
import { PERSONAL, SEARCH_PARAMETER, stem } from './lexicon.ts';
import { createResolver, createShapeReader, firstKeys, type Shape } from './shape.ts';
import { MAX_TEXT_LENGTH, splitWords, type Terms } from './words.ts';

const MAX_PARAMETERS = 60;
const MAX_ENUM_VALUES = 12;
const OWN_PATH = /\/(me|my|self|mine|@me)(\/|$)|^(\/api)?(\/v\d+)?\/(user|account)(\/(?!\{)|$)/i;
const OWN_TITLE = /\b(my|your|(current|authenticated|logged.in|signed.in) user)\b/i;

interface Segment {
  text: string;
  terms: string[];
  /** The parameter that fills this segment, if one does. */
  variable?: string;
}

interface Parameter {
  name: string;
  inPath: boolean;
  required: boolean;
  /** The values of a short enum. */
  choices: string[];
}

/** The facts about one tool that ranking uses. Reading them builds no schema. */
export interface Profile {
  id: number;
  tool: Tool;
  /** The first sentence of its summary, or else of its description, as written and as terms. */
  heading: string;
  title: string[];
  name: string[];
  /** The first sentence of the description, and what follows. */
  lead: string[];
  rest: string[];
  segments: Segment[];
  parameters: Parameter[];
  body?: Shape;
  response?: Shape;
  links: JsonObject[];
  /** The paths that its description names as `GET /path`. */
  citedPaths: string[];
  /** The stem of the word that opens its title. */
  verb: string;
  /** The kinds of thing that the ids in its path belong to, and the last of them if the path ends there. */
  owners: string[];
  item?: string;
  /** The stems that end its path, which a task may use as its verb: "comment on" is `POST .../comments`. */
  actions: string[];
  intent: Intent;
  /** Whether it is about the caller's own things. */
  personal: boolean;
  /** From 0 to 1: how much its purpose is to find things by text. */
  searchScore: number;
}

export function readProfiles(tools: Tool[], terms: Terms): Profile[] {
  const readerOf = oncePer((catalog: Catalog) => createReader(catalog, terms));
  return tools.map((tool, id) => readerOf(tool.catalog)(tool, id));
}

function createReader({ document, tools }: Catalog, terms: Terms) {
  const resolve = createResolver(document);
  const shapeOf = createShapeReader(resolve, terms, tools.length);
  const segmentOf = memoize((text): Segment => {
    const variable = /^\{([^{}]+)\}/.exec(text)?.[1];
    if (/^(@?me|my|self|mine)$/.test(text)) return { text, variable, terms: [PERSONAL] };
    return { text, variable, terms: terms(text.replace(/\{[^{}]*\}|^(api|v?[\d.]+)$|^\$ref$|\.json$/g, ' ')) };
  });

  function parameterOf(value: unknown): Parameter | [] {
    const source = resolve(value);
    if (source.in !== 'path' && source.in !== 'query') return [];
    const schema = resolve(source.schema);
    const values = listOf(schema.enum ?? resolve(schema.items).enum);
    const required = source.required === true || source.required === 'true';
    // Optional lists are mostly names of fields to sort or expand by, which say nothing of the operation.
    const isInformative = values.length <= MAX_ENUM_VALUES && (required || !schema.items);
    const choices = isInformative ? values.filter((choice) => typeof choice === 'string') : [];
    return { name: textOf(source.name) ?? '', inPath: source.in === 'path', required, choices };
  }

  return (tool: Tool, id: number): Profile => {
    const { source, pathItem, path } = tool.operation;
    const { title, lead, rest } = textsOf(tool);
    const responses = objectOf(source.responses);
    const success = responses[Object.keys(responses).find((status) => status.startsWith('2')) ?? 'default'];
    const links = objectOf(resolve(success).links);
    const declared = [...listOf(pathItem.parameters), ...listOf(source.parameters)];
    const parameters = declared.slice(0, MAX_PARAMETERS).flatMap(parameterOf);
    const verb = splitWords((title || tool.name).slice(0, 40))[0] ?? '';
    const parts = path.slice(0, MAX_TEXT_LENGTH).replace(/\?.*/, '').split('/').filter(Boolean).map(segmentOf);
    const intent = intentOf(tool.operation, verb, parts.at(-1));
    return {
      id,
      tool,
      heading: title,
      title: terms(title),
      name: terms(tool.name),
      lead: terms(lead),
      rest: terms(rest),
      segments: parts,
      parameters,
      body: shapeOf(source.requestBody),
      response: shapeOf(success),
      links: firstKeys(links).map((name) => resolve(links[name])),
      citedPaths: rest.concat(lead).match(/(?<=\bGET )\/[\w/{}-]+/g) ?? [],
      verb: stem(verb),
      actions: (intent === 'act' ? parts.findLast(({ variable }) => !variable) : parts.at(-1))?.terms ?? [],
      owners: parts.flatMap(({ variable }, at) => (variable && parts[at - 1]?.terms.at(-1)) || []),
      item: parts.at(-1)?.variable && parts.at(-2)?.terms.at(-1),
      intent,
      personal: OWN_PATH.test(path) || OWN_TITLE.test(title),
      searchScore: intent === 'read' ? searchScoreOf(path, parameters) : 0,
    };
  };
}

function searchScoreOf(path: string, parameters: Parameter[]): number {
  if (/search/i.test(path)) return 1;
  const text = parameters.find(({ name }) => SEARCH_PARAMETER.test(name));
  if (text?.required || /lookup|autocomplete|typeahead/i.test(path)) return 0.8;
  return text ? 0.6 : 0;
}

function textsOf(tool: Tool): { title: string; lead: string; rest: string } {
  const summary = textOf(tool.operation.source.summary)?.trim() ?? '';
  const [heading] = splitSentence(summary);
  const { description } = tool.summary();
  const [lead, rest] = splitSentence(description.startsWith(heading) ? description.slice(heading.length) : description);
  return { title: heading || lead, lead, rest };
}

function splitSentence(text: string): [string, string] {
  const prose = text.slice(0, MAX_TEXT_LENGTH).replace(/https?:\S+|^[.\s]+/g, '');
  const end = prose.search(/\.(\s|$)|\n|$/);
  return [prose.slice(0, end), prose.slice(end)];
}

/** Many APIs use POST and PUT for everything, and then the wording and the path say more than the method. */
function intentOf({ method, safe }: Operation, verb: string, last: Segment | undefined): Intent {
  if (safe) return 'read';
  if (method.toUpperCase() === 'DELETE') return 'delete';
  const said = INTENT_OF_VERB.get(verb) ?? INTENT_OF_VERB.get(verb.replace(/s$/, ''));
  if (said) return said;
  if (method.toUpperCase() === 'POST' && last?.text.endsWith('s')) return 'create';
  return method.toUpperCase() === 'PATCH' ? 'update' : 'act';
}
