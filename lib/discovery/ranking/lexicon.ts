// General English, and the words that APIs of every kind share. Nothing here belongs to one API.
import { stemmer } from 'stemmer';

const MAX_WORD_LENGTH = 40;
const DERIVED = /^(.{3,}?)(er|or|ment)s?$/;

/** Porter's stem, except that nouns in -er, -or and -ment stay apart from their verb: "manager" is not "managed". */
export function stem(word: string): string {
  if (word.length > MAX_WORD_LENGTH) return word;
  const stemmed = stemmer(word);
  // "Registered" must still match "register", so the ending is also looked for before -ed and -ing.
  const [, root, ending] = DERIVED.exec(word.replace(/(?<=er|or|ment)(ed|ing)$/, '')) ?? [];
  return root ? root + ending : stemmed;
}

/** The terms that `stem` keeps apart from this one, whether or not they are words. */
export function relativesOf(term: string): string[] {
  const verb = DERIVED.exec(term)?.[1] ?? term;
  return [verb, stemmer(verb), ...['e', 'er', 'or', 'ment', 'ement'].map((ending) => verb + ending)];
}

const words = (text: string) => text.trim().split(/\s+/);

const stems = (text: string) => new Set(words(text).map(stem));

export const STOP_WORDS = new Set(
  words(`a about also am an and any are as at be been being both but by can could d did do does each for from had has
    have he her here him his how i if in into is it its just let ll m may me might more much must my of on one or our
    please re s shall she should so some something such t than that the their them then there these they this those
    to us ve very via was we were what when where whether which while who whom whose why will with would you your`),
);

/** Verbs that only ask for information, and so say nothing about which operation has it. */
export const ASKING_VERBS = new Set(words('show give tell see look display'));

/** A word before one of these, at the start of a clause, is a verb. */
export const OBJECT_OPENERS = new Set(words('a an the my our all some this that these it them me every on'));

/** Synthetic terms, which occur in no text: one for the caller's own things, and one for results that are people. */
export const PERSONAL = '@personal';
export const HUMAN = '@human';

/** Words that only place a thing in a list that some operation returns. */
export const ORDINALS = new Set(words('first second third fourth fifth two three four five ten all every many right'));

/** Kinds of thing that have a person's name. */
export const PEOPLE = stems('person people user author member customer contact employee creator');

/** Such as "author", "reviewer" and "artist". */
export const AGENT_NOUN = /.{3}(or|er|ist)s?$/;

/** The last word of a parameter that identifies something. */
export const IDENTIFIERS = stems('id pk uuid guid gid sid uri urn key slug number index name code');

/** Parameters that take the text to look for. */
export const SEARCH_PARAMETER = /^\$?(q|query|search|keywords?|terms?|search_?(text|terms?|query|string))$/i;

/** The words of a line stand in for one another. */
export const SYNONYMS = `
  get retrieve fetch read view
  list enumerate browse
  search find lookup query discover
  create add new make insert register open
  add append attach insert put save
  update edit modify change patch set rename
  delete remove erase destroy clear drop
  cancel stop abort terminate revoke void
  start begin resume launch run trigger
  send post submit write
  enable activate
  disable deactivate
  verify validate check confirm
  approve accept
  reject decline deny dismiss
  copy duplicate clone
  move transfer
  buy purchase order
  pay payment
  price cost fee
  like favorite favourite bookmark
  favorite favourite top best
  popular trending hot famous
  latest newest recent last
  current now present today
  upcoming future soon scheduled
  similar related alike
  recommend recommendation suggest suggestion
  rate rating score
  review opinion feedback
  comment reply note
  detail information info profile
  summary overview description
  statistics stats metrics analytics
  history log activity
  status state
  settings preferences configuration config options
  user account member
  person people
  author creator writer
  organization organisation org company
  team group
  repository repo
  application app
  permission role access
  login signin authenticate
  logout signout
  image picture photo pic logo avatar thumbnail
  video clip
  file document attachment
  folder directory
  email mail
  message msg
  notification alert
  webhook hook
  tag label keyword
  category genre kind type
  location place address
  country region
  language locale
  error failure
  issue bug ticket problem
  task todo job
  event meeting appointment
  item entry element
  child children
`
  .trim()
  .split('\n')
  .map(words);
