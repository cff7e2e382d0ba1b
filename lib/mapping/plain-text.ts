const MAY_HOLD_MARKUP = /[<[*&#>\\|~\r\t]|__|\n\n\n| {2}| \n|```|---/;
const CODE = /```[^\n`]{0,40}\n([\s\S]{0,20000}?)```|`[^`\n]{1,500}`/g;

// Only real element names: descriptions also hold placeholders such as <owner> and types such as List<Pet>.
const BLOCKS = 'p|div|ul|ol|dl|table|thead|tbody|h[1-6]|pre|blockquote|details|section|note|important|fullname';
const INLINES = 'a|b|i|u|em|strong|span|img|sup|sub|small|font|center|summary|dt|dd|tt|kbd|strike|del|nobr|li|tr';
const tag = (names: string) => new RegExp(`</?(?:${names})(?:\\s[^<>]{0,2000})?/?>`, 'gi');

/** Element names that also serve as placeholders, as in `FROM <table>`. Only an end tag shows which is meant. */
const AMBIGUOUS_TAG = /<(a|b|i|u|code|table|section|note|summary|details|fullname|font|span|center)>/gi;
/** `[a-z]([a-z0-9]*)` has the form of a link; the signs of a regular expression tell it from one. */
const LINK =
  /!?\[((?:[^[\]]|\[[^[\]]{0,100}\]){0,500})\]\((?!\?[:=!]|[^/#()\s]{0,200}[[|*+\\])(?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)/g;

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' };

// Every repetition is bounded, so the time is linear in the text.
const HTML: [RegExp, string][] = [
  [/<!--[\s\S]{0,2000}?-->/g, ''],
  [/<li(?:\s[^<>]{0,200})?>\s{0,20}(?:<p>\s{0,20})?/gi, '\n- '],
  [/(?:<\/p>\s{0,20})?<\/li>/gi, ''],
  [/<br ?\/?>|<hr ?\/?>|<\/tr>/gi, '\n'],
  [tag(BLOCKS), '\n\n'],
  [tag('td|th'), ' '],
  [tag('code'), '`'],
  [tag(INLINES), ''],
  [/<(https?:\/\/[^\s<>]{1,2000})>/g, '$1'],
];

const MARKDOWN: [trigger: string, RegExp, string][] = [
  ['](', LINK, '$1'],
  ['[!', /\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]\s{0,3}(?:> ?)?/g, '$1: '],
  ['>', /^ {0,3}>(?: |$)/gm, ''],
  ['# ', /^ {0,3}#{1,6} +/gm, ''],
  ['**', /(?<![\w*/])\*\*(?=[^\s*/])([^*\n]{1,500})\*\*/g, '$1'],
  ['*', /(?<=^|[\s(])\*(?=[A-Za-z])([^*\n]{1,200})(?<=[\w.])\*(?=$|[\s.,:;)])/gm, '$1'],
  ['__', /(?<!\w)__([A-Z][^_\n]{1,200})__(?!\w)/g, '$1'],
  ['---', /^[ |:]{0,8}---[ |:-]{0,500}(?:\n|$)/gm, ''],
  ['\\', /\\([_*[\]])/g, '$1'],
];

function decodeEntity(whole: string, name: string): string {
  if (!name.startsWith('#')) return ENTITIES[name] ?? whole;
  const point = Number(name[1] === 'x' ? `0${name.slice(1)}` : name.slice(1));
  return point > 0 && point <= 0x10ffff ? String.fromCodePoint(point) : whole;
}

function withoutMarkup(prose: string): string {
  let text = prose;
  if (text.includes('<')) for (const [pattern, replacement] of HTML) text = text.replace(pattern, replacement);
  for (const [trigger, pattern, replacement] of MARKDOWN) {
    if (text.includes(trigger)) text = text.replace(pattern, replacement);
  }
  return text
    .replace(/&(amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[\da-f]{1,6});/g, decodeEntity)
    .replace(/[ \t]{2,}|\t/g, ' ')
    .replace(/ \n ?|\n /g, '\n')
    .replace(/\n{3,}/g, '\n\n');
}

function keepPlaceholders(prose: string, keep: (text: string) => string): string {
  if (!prose.includes('<')) return prose;
  const ends = new Set(prose.toLowerCase().match(/<\/\w+/g));
  return prose.replace(AMBIGUOUS_TAG, (start, name: string) =>
    ends.has(`</${name.toLowerCase()}`) ? start : keep(start),
  );
}

/** The words of a Markdown or HTML description. Code keeps its exact text, and a link its label. */
export function plainText(markup: string): string {
  if (!MAY_HOLD_MARKUP.test(markup)) return markup.trim();
  const code: string[] = [];
  // A private-use character stands in for code while the prose around it is cleaned.
  const keep = (text: string) => `\ue000${code.push(text) - 1}\ue000`;
  const prose = markup
    .replace(/\r\n?/g, '\n')
    .replaceAll('\ue000', '')
    .replace(CODE, (span, block: string | undefined) => keep(block?.trimEnd() ?? span));
  return withoutMarkup(keepPlaceholders(prose, keep))
    .replace(/\ue000(\d+)\ue000/g, (_, index: string) => code[Number(index)] ?? '')
    .trim();
}

/** Adds a sentence, closing the one before it. */
export function withSentence(text: string | undefined, sentence: string): string {
  if (!text) return sentence;
  return `${text}${/[.!?:。]$/.test(text) ? '' : '.'} ${sentence}`;
}
