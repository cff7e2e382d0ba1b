// Picks from `info` the sentences that a model needs: what the API is for, and what it warns of.

import { objectOf, textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { collapseSpaces } from '../../base/text.ts';
import type { Document } from '../../document/document.ts';
import { plainText } from '../../mapping/plain-text.ts';
import { addsTo, sentencesOf } from '../../mapping/projection/prose.ts';

export interface AboutApi {
  purpose?: string;
  /** The most important first. */
  cautions: string[];
}

/** Some descriptions are whole manuals. Their conventions come early. */
const MAX_READ_CHARS = 20_000;
/** In a description this short, any rule was thought worth saying. */
const SHORT_CHARS = 400;
const MAX_CAUTION_CHARS = 220;
/** The purpose is among this many first sentences, or is not stated. */
const OPENING = 6;
const MIN_SENTENCE_CHARS = 12;

/** Code, headings and table rows. */
const NOT_PROSE =
  /```[^`]*(?:`{1,2}[^`]+)*```|^ *(?:#{1,6} ?\S|\|).*|<(h[1-6]|pre|table|fullname)\b[\s\S]{0,5000}?<\/\1>/gm;

const anyOf = (...words: string[]) => new RegExp(`\\b(?:${words.join('|')})\\b`, 'i');

/** What the server does for the model, and what only a person can act on. */
const NOT_FOR_MODELS = anyOf(
  'api[ _-]?keys?|(access|api|bearer|auth\\w*|refresh) tokens?|authenticat\\w+|authoriz\\w+|authoris\\w+|oauth2?|credentials|passwords?|secret',
  'https?|headers?|content-type|status codes?|url-?encod\\w+|curl|sdks?|client librar\\w+|swagger|openapi|postman|cors|tls|ssl',
  'contact us|let us know|reach out|feedback|sign up|licen[sc]ed?|terms of|copyright|welcome|hello|thank|trademarks?|rights reserved|changelog|getting started|generated',
  'documentation|docs|guides?|tutorials?|this (page|document|section)|click|visit|see|refer to|check out|(learn|read|find out) more|here|below|above|following',
);
/** An address, or a route, which may be that of a tool that the caller does not have. */
const ADDRESS = /\w@\w|www\.|(?:^|[\s`"'(])\/[\w{]/;

const CODE = / = |[{}]|<\/|^version\b/i;
const STATES_PURPOSE = anyOf(
  '(allow|let|enable|provide|offer|give|help|expose|return)s?|access to|(you|users|developers) can|can be used|is an?|APIs? (for|to)|manag(e|es|ing)',
);
const STATES_RULE = anyOf('all|every|only|must|always|not|no longer|cannot|are|unless|except');

/** What makes a call go wrong without an error comes first. */
const TOPICS: [weight: number, RegExp][] = [
  [
    6,
    anyOf(
      'cents|pence|pennies|minor (currency )?units?|(smallest|lowest) (\\w+ )?(unit|denomination)|milliunits|micros',
    ),
  ],
  [6, anyOf('irreversibl[ey]|(cannot|can.t) be (undone|reversed|recovered)|permanently|real (money|orders|payments)')],
  [5, /^\W*(warning|important|caution|attention|beware)\b/i],
  [
    4,
    /\b(dates|(date.?)?times|time ?stamps|(all|every) (date|time)\w*)\b.{0,80}\b(UTC|GMT|time ?zone|epoch|unix|ISO.?8601|RFC.?3339|yyyy)/i,
  ],
  [4, /\b(amounts|prices|values|distances|weights|durations|times|coordinates)\b.{0,40}\b(are|be) (\w+ ){0,2}in\b/i],
  [
    3,
    anyOf(
      'case.sensitive|(zero|one|0|1).(based|indexed)|eventually consistent|deprecated|(will be|are|is) (charged|billed)',
    ),
  ],
  [2, /\d.{0,30}\b(requests?|calls?|queries)( per | ?\/ ?| an? | every )(\d+ )?(sec|min|hour|day)/i],
  [
    2,
    /\b(page|results|items|records)\b.{0,60}\b(maximum|max|default|limited)\b.{0,20}\d|\b(maximum|up to|at most)\b.{0,10}\d.{0,20}\b(results|items|records)\b/i,
  ],
  [1, /^\W*(please )?note\b|\b(never|must not|do not use)\b/i],
];
/** Such a sentence makes no sense without the one before it. */
const REFERS_BACK =
  /^([a-z`(]|(This(?! API)|That|These|Those|It|They|Otherwise|However|Instead|Then|So|For example|In this)\b)/;

function proseOf(markup: string): string[] {
  const text = plainText(markup.slice(0, MAX_READ_CHARS).replace(NOT_PROSE, '\n'));
  // A single line break only wraps the text, unless a list item follows.
  const paragraphs = text
    .split(/\n\s*\n|(?=\n *(?:[-*+]|\d+\.) )/)
    .map((part) => collapseSpaces(part).replace(/^(?:[-*+] |\d+\. |>)/, ''));
  return paragraphs.flatMap(sentencesOf);
}

function isUsable(sentence: string, weight = 0): boolean {
  if (sentence.length < MIN_SENTENCE_CHARS || ADDRESS.test(sentence) || CODE.test(sentence)) return false;
  // A rule is often followed by its example, so only a weak sentence is dropped for its colon.
  if ((weight < 4 ? /[:?]$/ : /\?$|follow(s|ing)\b.*:$/).test(sentence)) return false;
  return weight >= 6 || !NOT_FOR_MODELS.test(sentence);
}

/** One sentence for each topic before a second for any. */
function rankCautions(sentences: string[], isShort: boolean): string[] {
  const seen = new Map<unknown, number>();
  const weighed = sentences.flatMap((sentence) => {
    if (sentence.length > MAX_CAUTION_CHARS || (!isShort && REFERS_BACK.test(sentence))) return [];
    const topic = TOPICS.find(([, pattern]) => pattern.test(sentence));
    if (!(topic || (isShort && STATES_RULE.test(sentence))) || !isUsable(sentence, topic?.[0])) return [];
    const earlier = seen.get(topic) ?? 0;
    seen.set(topic, earlier + 1);
    return earlier > 1 && !isShort ? [] : [{ sentence, weight: (topic?.[0] ?? 0) / (1 + 3 * earlier) }];
  });
  return weighed.sort((a, b) => b.weight - a.weight).map(({ sentence }) => sentence);
}

export const aboutApi = oncePer((document: Document): AboutApi => {
  const { title, summary, description } = objectOf(document.info);
  const sentences = [...new Set([summary, description].flatMap((text) => proseOf(textOf(text) ?? '')))];
  const informative = sentences.filter((sentence) => addsTo(sentence, `${textOf(title)} rest api`));
  const opening = informative.slice(0, OPENING).filter((sentence) => isUsable(sentence));
  // The very first sentence is taken on trust. A later one must sound like a purpose.
  const purpose = opening.find((sentence) => sentence === informative[0] || STATES_PURPOSE.test(sentence));
  const rest = informative.filter((sentence) => sentence !== purpose);
  return { purpose, cautions: rankCautions(rest, sentences.join(' ').length <= SHORT_CHARS) };
});
