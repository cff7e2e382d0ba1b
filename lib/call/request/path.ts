import { percentDecoded } from '../../base/url.ts';
import type { ParameterPlan } from '../../mapping/catalog.ts';
import { lastPlaceholder } from '../../mapping/inputs/path-template.ts';
import { Refusal } from '../outcome.ts';
import { fullyDecoded } from './path-readings.ts';
import { type Encode, expand, percentEncode, scalarText } from './styles.ts';

export interface Given {
  parameter: ParameterPlan;
  value: unknown;
}

export const PLACEHOLDER = /\{([^{}]+)\}/;

/** More than servers take by default, and little enough to decode several times. */
const MAX_VALUE_LENGTH = 32_768;

export function argumentOf({ name, value }: ParameterPlan): string {
  return `\`${value.from === 'argument' ? value.argument : name}\``;
}

/** An operation's path as written, less its `#fragment`, which only tells operations apart. */
export function splitTemplate(written: string): { path: string; query: string } {
  const [, path = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(written) ?? [];
  return { path: path === '' || path.startsWith('/') ? path : `/${path}`, query };
}

/** Encodes what a document or setting wrote into a URL and a URL cannot hold. */
export function encodeLiteral(text: string): string {
  return text.replace(/%(?![\da-f]{2})|[^\w.~:/?@!$&'()*+,;=%[\]-]+/gi, percentEncode);
}

/** Some servers decode, read `\` as `/` or drop `;x` before they resolve dots, so encoding alone is not enough. */
function checkText(text: string, parameter: ParameterPlan): void {
  if (text.length > MAX_VALUE_LENGTH) {
    throw new Refusal(`${argumentOf(parameter)}: a path value may have ${MAX_VALUE_LENGTH} characters once encoded.`);
  }
  if (/[.%]/.test(text) && /(^|\/)\.\.?($|[/;])/.test(fullyDecoded(text))) {
    throw new Refusal(`${argumentOf(parameter)}: a path value may not have a \`.\` or \`..\` segment.`);
  }
}

/** `allowReserved` in a path (OpenAPI 3.2): escapes and reserved characters stay, but for `/ ? # [ ]`. */
const keepReserved: Encode = (text) => {
  // An escape that is no UTF-8 could be read as anything, so it counts as plain text.
  const escaped = percentDecoded(text) === text ? text.replaceAll('%', '%25') : text;
  return escaped.replace(/[^\w.~:@!$&'()*+,;=%-]+/g, percentEncode);
};

/** `a%2Fb` and `a/b` give the same. A text with a bare `/`, `?`, `#` or space is not encoded yet, whatever else it has. */
const encodeOnce: Encode = (text) => percentEncode(/[/?#\s]/.test(text) ? text : percentDecoded(text));

function encoderOf({ allowReserved, mayBeEncoded }: ParameterPlan): Encode {
  if (allowReserved) return keepReserved;
  return mayBeEncoded ? encodeOnce : percentEncode;
}

function multiSegmentText({ parameter, value }: Given, afterSlash: boolean, isLast: boolean): string {
  const text = scalarText(value);
  const segments = (afterSlash && text.startsWith('/') ? text.slice(1) : text).split('/');
  if (segments.some((segment, index) => segment === '' && !(isLast && index === segments.length - 1))) {
    throw new Refusal(`${argumentOf(parameter)}: a path value may not be empty or have an empty segment.`);
  }
  return segments.map(encoderOf(parameter)).join('/');
}

function pathValueText(given: Given, afterSlash: boolean, isLast: boolean): string {
  const { parameter, value } = given;
  const members = typeof value === 'object' && value !== null ? Object.values(value) : [value];
  for (const member of members) if (typeof member === 'string') checkText(member, parameter);
  if (parameter.multiSegment && typeof value !== 'object') return multiSegmentText(given, afterSlash, isLast);
  if (members.every((member) => member === '' || member === null || member === undefined)) {
    throw new Refusal(`${argumentOf(parameter)}: a path value may not be empty.`);
  }
  return expand(parameter, value, encoderOf(parameter));
}

/** The template without the optional segments at its end that have no value. */
export function withoutEmptyEnd(template: string, parameters: ParameterPlan[], values: Given[]): string {
  const last = parameters.some(({ optionalSegment }) => optionalSegment) ? lastPlaceholder(template) : undefined;
  const parameter = last && parameters.find(({ optionalSegment, name }) => optionalSegment && name === last.name);
  if (!parameter || values.some((given) => given.parameter === parameter && given.value !== '')) return template;
  return withoutEmptyEnd(last.shorter, parameters, values);
}

/** Fills a path template. No value can add, remove or leave a segment, unless it is declared to span several. */
export function fillPath(template: string, values: Given[]): string {
  const pieces = template.split(PLACEHOLDER);
  let path = encodeLiteral(pieces[0] ?? '');
  for (let index = 1; index < pieces.length; index += 2) {
    const given = values.find(({ parameter }) => parameter.in === 'path' && parameter.name === pieces[index]);
    if (!given) throw new Refusal(`The path needs a value for {${pieces[index]}}: only its end may be left out.`);
    const after = encodeLiteral(pieces[index + 1] ?? '');
    const segmentStart = path.lastIndexOf('/') + 1;
    const isLast = index === pieces.length - 2;
    path += pathValueText(given, path.endsWith('/'), isLast && after === '') + after;
    // A style's prefix or a literal beside the value may complete the dots. An open segment is checked in its turn.
    const finished = path.slice(segmentStart, isLast ? undefined : path.lastIndexOf('/') + 1);
    checkText(finished, given.parameter);
  }
  return path;
}
