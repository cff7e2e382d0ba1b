// Reports what a document says of a body that requests do not follow.

import { type JsonObject, objectOf, valueKey } from '../../base/json.ts';
import { essence, isJsonType } from '../../base/media-type.ts';
import { child, resolved } from '../../base/pointer.ts';
import type { OperationContext } from '../context.ts';
import type { BodyMedia } from './body-media.ts';

const SEQUENCE_KEYWORDS = ['itemSchema', 'prefixEncoding', 'itemEncoding'];

/** OpenAPI 3.2 can describe a body as a sequence of items or parts, and parts within parts. We build neither. */
export function reportUnsupportedEncoding(
  { report }: OperationContext,
  { source, mediaType, kind }: BodyMedia,
  pointer: string,
): void {
  const outcome =
    kind === 'text' || kind === 'binary'
      ? 'the caller must write it out whole, and it is not checked'
      : 'it may not be what the API expects';
  for (const keyword of SEQUENCE_KEYWORDS.filter((each) => source[each] !== undefined)) {
    const message = `\`${keyword}\` is not applied to the ${essence(mediaType)} body, so ${outcome}.`;
    report('unsupported-encoding', message, child(pointer, keyword));
  }
  for (const [name, encoding] of Object.entries(objectOf(source.encoding))) {
    const nested = ['encoding', ...SEQUENCE_KEYWORDS].find((each) => objectOf(encoding)[each] !== undefined);
    if (!nested) continue;
    const message = `The \`${nested}\` inside \`body.${name}\` is not applied, so that field has no parts of its own.`;
    report('unsupported-encoding', message, child(`${pointer}/encoding`, name));
  }
}

/** One route may do two things, told apart by the media type, such as a search and the creation of what it finds. */
export function reportOtherJson(context: OperationContext, content: JsonObject, sent: string[], place: string): void {
  const keys = Object.keys(content);
  if (keys.length < 2) return;
  const schemaOf = (key: string) => valueKey(resolved(context.document, content[key]).schema);
  const schemas = sent.map(schemaOf);
  const other = keys.find((key) => isJsonType(key) && !schemas.includes(schemaOf(key)));
  if (!other) return;
  const message = `The body is sent as ${sent.join(' or ')}, never as ${other}, which has another schema.`;
  context.report('other-body-type', message, place);
}
