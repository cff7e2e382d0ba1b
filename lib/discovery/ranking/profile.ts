import { type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { memoize, oncePer } from '../../base/once.ts';
import { INTENT_OF_VERB, type Intent } from '../../base/verbs.ts';
import type { Catalog, Operation, Tool } from '../../mapping/catalog.ts';
import { operationSettings } from '../../mapping/context.ts';
import { hasPins, pinEntries } from '../../mapping/restrictions/pinned-arguments.ts';
import { splitName } from '../../mapping/restrictions/wire-names.ts';
import { PERSONAL, SEARCH_PARAMETER, STOP_WORDS, stem } from './lexicon.ts';
import { createResolver, createVocabularyReader, firstKeys, type Vocabulary } from './vocabulary.ts';
import { MAX_TEXT_LENGTH, splitWords, type Terms } from './words.ts';

const MAX_PARAMETERS = 60;
/** RPC-style paths nest with dots, as in `/users.profile.set`. */
const SEPARATOR = /\/|\.(?=[a-z]{3})(?!json)(?![^{}]*\})/;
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
  vocabulary: Vocabulary;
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
  body?: Vocabulary;
  response?: Vocabulary;
  links: JsonObject[];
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

function createReader({ document, tools, settings }: Catalog, terms: Terms) {
  const resolve = createResolver(document);
  // What `omit` and `fixed` take from a tool must not find it. Tools that hide the same names share their vocabularies.
  const readerFor = memoize((names) => {
    const hidden = new Set(names.split(' '));
    const hides = (name: string) => names !== '' && hidden.has(plainName(name));
    return { hides, ...createVocabularyReader(resolve, terms, tools.length, hides) };
  });
  const segmentOf = memoize((text): Segment => {
    const variable = /^\{([^{}]+)\}/.exec(text)?.[1];
    if (/^(@?me|my|self|mine)$/.test(text)) return { text, variable, terms: [PERSONAL] };
    return { text, variable, terms: terms(text.replace(/\{[^{}]*\}|^(api|v?[\d.]+)$|^\$ref$|\.json$/g, ' ')) };
  });

  return (tool: Tool, id: number): Profile => {
    const { source, pathItem, path } = tool.operation;
    const { title, lead, rest } = textsOf(tool);
    const responses = objectOf(source.responses);
    const success = responses[Object.keys(responses).find((status) => status.startsWith('2')) ?? 'default'];
    const links = objectOf(resolve(success).links);
    const declared = [...listOf(pathItem.parameters), ...listOf(source.parameters)];
    const pins = hasPins(settings) ? pinEntries({ settings, chosen: operationSettings(settings, tool.operation) }) : [];
    const reader = readerFor(pins.map(({ key }) => plainName(key)).join(' '));
    const parameters: Parameter[] = [];
    for (const value of declared.slice(0, MAX_PARAMETERS)) {
      const parameter = resolve(value);
      const name = textOf(parameter.name) ?? '';
      if ((parameter.in !== 'path' && parameter.in !== 'query') || reader.hides(name)) continue;
      const required = parameter.required === true || parameter.required === 'true';
      parameters.push({ name, inPath: parameter.in === 'path', required, vocabulary: reader.ofParameter(parameter) });
    }
    const verb = splitWords((title || tool.name).slice(0, 40))[0] ?? '';
    const parts = path.slice(0, MAX_TEXT_LENGTH).replace(/\?.*/, '').split(SEPARATOR).filter(Boolean).map(segmentOf);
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
      body: reader.hides('body') ? undefined : reader.ofRequest(source.requestBody),
      response: reader.ofResponse(success),
      links: firstKeys(links).map((name) => resolve(links[name])),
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

/** The last part of a name, in any spelling. To hide a namesake too costs a little recall and reveals nothing. */
function plainName(name: string): string {
  return splitWords(splitName(name).at(-1) ?? '').join('') || name;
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
  // A description may open with "When" or "Is", which only in a query ask for a read.
  if (said && !STOP_WORDS.has(verb)) return said;
  if (method.toUpperCase() === 'POST' && last?.text.endsWith('s')) return 'create';
  return method.toUpperCase() === 'PATCH' ? 'update' : 'act';
}
