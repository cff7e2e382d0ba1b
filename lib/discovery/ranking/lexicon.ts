// General English, and the words that APIs of every kind share. Nothing here belongs to one API.
import { stemmer } from 'stemmer';
import { append } from '../../base/group-by.ts';

const MAX_WORD_LENGTH = 40;
const DERIVED = /^(.{3,}?)(er|or|ment)s?$/;

/** Porter's stem, except that nouns in -er, -or and -ment stay apart from their verb: "manager" is not "managed". */
export function stem(spelled: string): string {
  if (spelled.length > MAX_WORD_LENGTH) return spelled;
  // People often type Latin letters without their accents.
  const word = spelled.normalize('NFD').replace(/(?<=[a-z])\p{M}+/gu, '');
  const stemmed = stemmer(word);
  // "Registered" must still match "register", so the ending is also looked for before -ed and -ing.
  const [, root, ending] = DERIVED.exec(word.replace(/(?<=er|or|ment)(ed|ing)$/, '')) ?? [];
  return root ? root + ending : stemmed;
}

/** The terms that `stem` keeps apart from this one, whether or not they are words. */
export function relativesOf(term: string): string[] {
  const verb = DERIVED.exec(term)?.[1] ?? term;
  return [verb, stemmer(verb), ...['e', 'ee', 'er', 'or', 'ment', 'ement'].map((ending) => verb + ending)];
}

const words = (text: string) => text.trim().split(/\s+/);

const stems = (text: string) => new Set(words(text).map(stem));

export const STOP_WORDS = new Set(
  words(`a about also am an and any are as at be been being both but by can could d did do does each for from had has
    have he her here him his how i if in into is it its just let ll m may me might more much must my of on one or our
    another else please re s shall she should so some something such t than that the their them then there these they this those
    to us ve very via was we were what when where whether which while who whom whose why will with would you your`),
);

/** Verbs that say what kind of request this is, and nothing about which operation meets it. */
export const ASKING_VERBS = new Set(words('show give tell see look display make'));

/** A word before one of these, at the start of a clause, is a verb. */
export const OBJECT_OPENERS = new Set(words('a an the my our all some this that these it them me every on'));

/** What follows one of these is where something is or goes: "the comments on an issue". */
export const PLACE_WORDS = new Set(words('to from on in into onto off'));

/** Synthetic terms, which occur in no text: one for the caller's own things, and one for results that are people. */
export const PERSONAL = '@personal';
export const HUMAN = '@human';
/** Stands for a person's name in a query. */
export const SOMEBODY = '@somebody';

/** Words that pick one thing out of a list, which has to be read first. */
export const PICKS_ONE = new Set(
  words('first second third last latest newest oldest most recent recently current currently now top best random'),
);

/** Kinds of thing that have a person's name. */
export const PEOPLE = stems('person people user author member customer contact employee creator');

/** The last word of a parameter that identifies something. */
export const IDENTIFIERS = stems('id pk uuid guid gid sid uri urn key slug number index name code');

/** Parameters that take the text to look for. */
export const SEARCH_PARAMETER = /^\$?(q|query|search|keywords?|terms?|search_?(text|terms?|query|string))$/i;

const lines = (text: string) => text.trim().split(/\s*\n\s*/);

/** Phrases and short forms, each with the words that an API would use. */
export const PHRASES = lines(`
  set up|spin up|draw up|put together: create
  get rid of|throw away|throw out|tear down|take down: delete
  turn on|switch on: enable
  turn off|switch off: disable
  shut down: stop
  kick off: start
  call off: cancel
  turn down: reject
  bring back: restore
  roll back|go back to: revert
  sign up: register
  log in|sign in: login
  log out|sign out: logout
  look up|look for: find
  pay back|money back: refund
  someone|somebody|anyone|anybody: a user
  everyone|everybody: all users
  prs?: pull request
  dms?: direct message
  vms?: virtual machine
  2fa|mfa: two factor authentication
`).map((line): [RegExp, string] => {
  const [phrases, plain = ''] = line.split(': ');
  return [new RegExp(`\\b(?:${phrases})\\b`, 'gi'), plain];
});

/** Verbs that ask for a change even where the API never uses them. */
export const ACTION_VERBS = new Set(
  words(`accept activate approve archive assign ban block close complete deactivate decline disable enable end extend
    finish fix follow grant hide invite kick lock mute pause pin postpone promote protect publish reassign reject reopen
    reply reschedule resolve restart restore resume retry revert share stop subscribe suspend transfer`),
);

/** An API seldom has an operation for the words before a colon. It has a field, or a wider word, among those after. */
export const IMPLIED = new Map(
  lines(`
    rename retitle: name title
    close reopen resolve finish complete done end: state status transition
    enable disable activate deactivate suspend pause resume: active enabled status
    move: parent transfer destination
    postpone reschedule extend deadline: due date time
    hide private public: visibility private
    approve reject: review status
    protect: restriction
    zip tar tarball: archive
    download: content raw export
    upload: content file attachment
    readme: file content
    access: permission collaborator member
    belong join: member
    later daily nightly weekly: schedule
    monthly yearly: recurring interval
    undelete: restore
    undo: revert restore
  `).flatMap((line) => {
    const [said = [], meant = []] = line.split(':').map((part) => words(part).map(stem));
    return said.map((term) => [term, meant] as const);
  }),
);

/** The words of a line stand in for one another. */
const SYNONYMS = lines(`
  get retrieve fetch read view
  list enumerate browse
  search find lookup query discover
  create add new make insert register open
  add append attach insert put save
  add invite
  update edit modify change patch set
  delete remove erase destroy clear drop purge
  remove kick
  cancel stop abort terminate revoke void end
  start begin resume launch run trigger
  restart reboot rerun retry
  restore recover revert rollback
  pause suspend hold
  block ban suspend
  mute silence snooze
  follow watch subscribe
  unfollow unwatch unsubscribe
  assign grant give
  send post submit write
  enable activate
  disable deactivate
  verify validate check confirm
  approve accept
  reject decline deny dismiss
  complete finish finalize done
  copy duplicate clone fork
  compare diff difference
  move transfer
  buy purchase order
  pay payment charge
  bill invoice
  price cost fee
  discount coupon promotion
  dispute chargeback
  customer client buyer
  product item catalog
  stock inventory
  like favorite favourite bookmark star
  react reaction emoji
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
  history log activity timeline
  status state
  settings preferences configuration config options
  user account member
  user person people colleague coworker teammate
  employee staff worker
  participant attendee attend guest
  collaborator collaboration share
  admin administrator
  author creator writer
  organization organisation org company
  team group
  channel conversation chat
  repository repo
  application app
  database db
  environment env
  server machine instance
  disk volume
  build pipeline workflow job
  permission role access
  login signin authenticate
  logout signout
  image picture photo pic logo avatar thumbnail
  video clip
  file document attachment
  folder directory
  trash bin
  link url
  email mail
  message msg
  notification notify alert
  webhook hook
  tag label keyword
  category genre kind type
  location place address
  country region
  language locale
  error failure
  issue bug ticket problem
  task todo job
  event meeting appointment booking
  item entry element record
  child children
`).map((line) => words(line).map(stem));

const SYNONYMS_OF = new Map<string, string[]>();
for (const line of SYNONYMS) {
  for (const term of line) for (const other of line) if (other !== term) append(SYNONYMS_OF, term, other);
}

export function synonymsOf(term: string): string[] {
  return SYNONYMS_OF.get(term) ?? [];
}
