// Guesses which POSTs only read. A guess is shown to a person and changes nothing by itself.

import { objectOf, textOf } from '../base/json.ts';
import { nameWords } from '../base/text.ts';
import { INTENT_OF_VERB } from '../base/verbs.ts';
import type { Catalog, Operation } from './catalog.ts';
import type { Report } from './diagnostics.ts';
import { exactPattern } from './restrictions/patterns.ts';

const wordSet = (words: string) => new Set(words.split(/\s+/));

/** Some of these are nouns too, so a name or summary must open with one, or a path end in one. */
const READING = wordSet(
  'get list search find filter count describe read fetch retrieve lookup query info history paginate',
);
/** Verbs that change something, beside those of `INTENT_OF_VERB`. */
const ACTING = wordSet(`start stop run execute trigger generate import export sync reset refresh restore enable disable
  accept reject approve assign lock claim reserve acknowledge publish subscribe upsert apply invoke initiate schedule`);
/** Getting one of these often makes one, or spends one. A query language may write. */
const RISKY = wordSet(`token tokens credential credentials secret secrets key keys password login session sas signed
  presigned otp graphql sql mutation next`);

function stem(word = ''): string {
  return [word, word.replace(/s$/, ''), word.replace(/es$/, ''), word.replace(/ies$/, 'y')].find(isVerb) ?? word;
}

function changes(word: string): boolean {
  return ACTING.has(word) || (INTENT_OF_VERB.get(word) ?? 'read') !== 'read';
}

function isVerb(word: string): boolean {
  return READING.has(word) || changes(word);
}

/** The words that end a route: `list` of `/documents.list`, `batch get` of `/users:batchGet`, or AWS's action. */
function actionOf({ path }: Operation): string[] {
  const last = /[^/.:=]*$/.exec(path.slice(-200).replace(/(\.json|\/)$/, ''))?.[0] ?? '';
  return last.includes('}') ? [] : nameWords(last);
}

function afterConjunctions(words: string[]): string[] {
  return words.flatMap((word, at) => (/^(and|or)$/.test(words[at - 1] ?? '') ? stem(word) : []));
}

/** Go's comments, and so the summaries of gRPC gateways, open with the name: "RoleList gets all roles." */
function proseOf({ summary, description, operationId }: Operation['source']): string {
  const text = (textOf(summary) ?? textOf(description) ?? '').slice(0, 200).replace(/<[^<>]*>/g, '');
  const first = /^[A-Z][a-z]+[A-Z]\w*(?= \w+s\b)/.exec(text)?.[0];
  return first && textOf(operationId)?.endsWith(first) ? text.slice(first.length) : text;
}

const QUALIFIER = /^(batch|bulk|admin|post)$/;
const leadingVerb = (words: string[]) => words.find((word) => !QUALIFIER.test(word)) ?? '';

/** A POST that nobody has classified, whose words say that it reads and nowhere that it writes. */
export function isLikelyRead(operation: Operation): boolean {
  const { method, classifiedBy, source } = operation;
  if (method !== 'POST' || classifiedBy) return false;
  const responses = objectOf(source.responses);
  if (!responses[200] && (responses[201] || responses[202] || responses[204])) return false;
  const action = actionOf(operation);
  // Generators put the method into a name, where it says nothing.
  const name = nameWords(textOf(source.operationId) ?? '').filter((word) => word !== 'post');
  const prose = nameWords(proseOf(source));
  const opening = stem(prose[0]);
  const signs = [leadingVerb(action), leadingVerb(name), opening].map((word) => READING.has(word));
  if ([...action, ...name].some((word) => RISKY.has(word))) return false;
  // Where the route and the summary agree, a `run` or `file` in the name is the thing that is read.
  const verbs = [
    ...action,
    ...(signs[0] && signs[2] ? afterConjunctions(name) : name),
    opening,
    ...afterConjunctions(prose),
  ];
  if (verbs.some(changes)) return false;
  // The route is the best sign, but a POST to a noun, such as `/list` or `/filter`, may create one.
  const isNoun = action.length === 1 && /^(list|filter|query|info|history|read|count)$/.test(action[0] ?? '');
  if (signs[0] && !isNoun) return true;
  return signs.filter(Boolean).length >= 2 || (signs[0] === true && /^(returns?|show|view)$/.test(opening));
}

/** Suggests `reads` for the tools, and for what `readOnly` alone keeps from being one. */
export function suggestReads({ tools, skipped, settings }: Catalog, report: Report): void {
  const likely = [...tools, ...skipped.filter(({ cause }) => cause === 'read-only')]
    .map(({ operation }) => operation)
    .filter(isLikelyRead);
  if (likely.length === 0) return;
  const subject =
    likely.length === 1 ? '1 POST counts as a write but looks' : `${likely.length} POSTs count as writes but look`;
  const entries = [...settings.reads, ...likely.map(exactPattern)].map((entry) => JSON.stringify(entry));
  report(
    'likely-reads',
    `${subject} like ${likely.length === 1 ? 'a read' : 'reads'}: \`reads: [${entries.join(', ')}]\``,
  );
}
