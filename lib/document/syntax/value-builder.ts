import { isObject, type Json, type JsonObject, objectOf, put } from '../../base/json.ts';
import { megabytes } from '../../base/megabytes.ts';
import { child } from '../../base/pointer.ts';
import { type Diagnostic, type DocumentError, errorAt, type Position } from '../document.ts';
import { BYTES_PER_VALUE, MAX_DEPTH, MAX_EXPANSION_BYTES, TOO_DEEP } from '../limits.ts';

/** The part of a text that is JSON or YAML. Offsets count from its start, and positions from the whole text's. */
export interface Source {
  body: string;
  positionOf(offset: number): Position;
}

/** Text copied from a web page often has non-breaking spaces, which look like ordinary ones. */
export const NON_BREAKING_SPACES = 'This line has non-breaking spaces. Replace them with ordinary ones.';

const WORDS = new Map<string, Json>([
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...['true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['false', 'False', 'FALSE'].map((word) => [word, false] as const),
]);
const NUMBER = /^(?:[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

/** YAML 1.2's core schema, less what JSON cannot hold: `.inf`, and digits with a leading zero, such as a postcode. */
function plainValue(text: string): Json {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}

/** Whether reading the text as a value lost how it was written, as with `1.10` or a 64-bit id. */
function losesSpelling(text: string, value: Json): boolean {
  return typeof value !== 'string' && String(value) !== text && text !== '' && text !== '~';
}

const TEXT_FIELD = /^(openapi|swagger|info\/version)$|(^|\/)(operationId|summary|title|pattern|tags\/\d+)$/;
const SERVER_VARIABLE = /(^|\/)servers\/\d+\/variables\//;

/** Places where OpenAPI has only strings. */
export function isTextField(keys: string[]): boolean {
  const path = keys.join('/');
  return TEXT_FIELD.test(path) || SERVER_VARIABLE.test(path);
}

/** Keywords whose values have their schema's type. */
const TYPED_KEYWORDS = new Set(['const', 'default', 'enum', 'example', 'examples', 'x-example']);

/** For a schema, or for a parameter that has one. */
function holdsOnlyStrings(owner: JsonObject): boolean {
  const types = [owner.type ?? objectOf(owner.schema).type].flat();
  return types.includes('string') && types.every((type) => type === 'string' || type === 'null');
}

const MAX_WARNINGS = 1000;

export interface BuildOptions {
  /** Where an unquoted scalar that a number would spell differently, such as `1.10`, stays text. */
  isText?: (keys: string[], text: string) => boolean;
  /** Told where each entry is written: at its key, or for a list at the item. */
  onEntry?: (collection: JsonObject | Json[], key: string | number, offset: number) => void;
}

/** A collection that is still open. */
interface Frame {
  value: JsonObject | Json[];
  offset: number;
  anchor: string | undefined;
  sizeBefore: number;
  /** The key that waits for its value. */
  key: string | undefined;
  keyOffset: number;
  merging: boolean;
  /** Keys that came from `<<`, which the map's own replace without complaint. */
  inherited: Set<string> | undefined;
  /** Callbacks that turn numbers back into their text, run if this turns out to be a string schema. */
  restoreText: (() => void)[] | undefined;
}

/**
 * Builds a value from a parser's events, with anchors, merge keys and the limits on them. A map's keys and values
 * alternate. Parsers only recognise syntax, so a text means the same whichever of them reads it.
 */
export class ValueBuilder {
  value: Json = null;
  readonly diagnostics: Diagnostic[] = [];
  private readonly frames: Frame[] = [];
  private readonly anchors = new Map<string, { value: Json; size: number }>();
  /** The size of everything so far, with aliases written out. */
  private size = 0;
  private expansion = 0;
  private pendingTag: string | undefined;
  private readonly source: Source;
  private readonly options: BuildOptions;

  constructor(source: Source, options: BuildOptions) {
    this.source = source;
    this.options = options;
  }

  open(kind: 'map' | 'list', offset: number, anchor?: string): void {
    if (this.frames.length >= MAX_DEPTH) throw this.error(offset, TOO_DEEP, 'too-deep');
    if (this.awaitingKey()) throw this.error(offset, 'A key must be text. Put {{templates}} and brackets in quotes.');
    if (anchor) this.anchors.delete(anchor);
    this.pendingTag = undefined;
    this.frames.push({
      value: kind === 'map' ? {} : [],
      offset,
      anchor,
      sizeBefore: this.size,
      key: undefined,
      keyOffset: offset,
      merging: false,
      inherited: undefined,
      restoreText: undefined,
    });
    this.size += BYTES_PER_VALUE;
  }

  close(): void {
    const { value, offset, anchor, sizeBefore, restoreText } = this.frames.pop() as Frame;
    if (restoreText && isObject(value) && holdsOnlyStrings(value)) for (const restore of restoreText) restore();
    if (anchor) this.anchors.set(anchor, { value, size: this.size - sizeBefore });
    this.add(value, offset);
  }

  /** `plain` is false when quotes or a tag make the scalar a string. */
  scalar(text: string, plain: boolean, offset: number, anchor?: string): void {
    const typed = this.pendingTag ? /^!!(int|float|bool|null)$/.test(this.pendingTag) : plain;
    const size = text.length + BYTES_PER_VALUE;
    const map = this.awaitingKey();
    this.pendingTag = undefined;
    this.size += size;
    const value = typed && !map ? this.valueOf(text) : text;
    if (anchor) this.anchors.set(anchor, { value, size });
    if (map) this.setKey(map, text, plain, offset);
    else this.add(value, offset);
  }

  alias(anchor: string, offset: number): void {
    const target = this.anchors.get(anchor);
    if (!target) {
      const cause = this.frames.some((frame) => frame.anchor === anchor)
        ? 'is inside its own anchor. Use a $ref for recursion.'
        : 'has no anchor above it. Quote text that starts with *.';
      throw this.error(offset, `The alias *${anchor} ${cause}`);
    }
    this.size += target.size;
    this.expansion += target.size;
    if (this.expansion > MAX_EXPANSION_BYTES) {
      const message = `Aliases add over ${megabytes(MAX_EXPANSION_BYTES)} to the document. Use $ref for shared parts.`;
      throw this.error(offset, message, 'too-much-expansion');
    }
    const map = this.awaitingKey();
    if (!map) this.add(target.value, offset);
    else if (typeof target.value === 'object') throw this.error(offset, 'A key must be text.');
    else this.setKey(map, String(target.value), false, offset);
  }

  /** Comes before the node that has it, spelt `!!str` or `!include`. */
  tag(name: string, offset: number): void {
    if (name === '!' || name.startsWith('!!')) this.pendingTag = name;
    else this.warn('yaml-tag', offset, `the tag ${name} was ignored, and its value read as it stands.`);
  }

  private awaitingKey(): Frame | undefined {
    const frame = this.frames.at(-1);
    return frame && frame.key === undefined && !Array.isArray(frame.value) ? frame : undefined;
  }

  private setKey(frame: Frame, key: string, plain: boolean, offset: number): void {
    // YAML would read the indentation as part of the key, and so flatten the document.
    if (plain && key[0] === '\u00A0') throw this.error(offset, NON_BREAKING_SPACES);
    frame.key = key;
    frame.keyOffset = offset;
    frame.merging = plain && key === '<<';
  }

  private valueOf(text: string): Json {
    const value = plainValue(text);
    if (!losesSpelling(text, value)) return value;
    const keys = this.keys();
    if ((this.options.isText ?? isTextField)(keys, text)) return text;
    // The schema's `type` may come later.
    const holder = this.frames.at(-1)?.value as Record<string, Json>;
    const owner = this.frames.at(Array.isArray(holder) ? -2 : -1);
    if (owner?.key && TYPED_KEYWORDS.has(owner.key)) {
      owner.restoreText ??= [];
      owner.restoreText.push(() => put(holder, keys.at(-1) ?? '', text));
    }
    return value;
  }

  private add(value: Json, offset: number): void {
    const frame = this.frames.at(-1);
    if (!frame) this.setRoot(value, offset);
    else if (Array.isArray(frame.value)) {
      this.options.onEntry?.(frame.value, frame.value.length, offset);
      frame.value.push(value);
    } else {
      if (frame.merging) this.merge(frame, frame.value, value);
      else this.setEntry(frame, frame.value, value);
      frame.key = undefined;
    }
  }

  private setRoot(value: Json, offset: number): void {
    if (value === null) return;
    if (this.value !== null) throw this.error(offset, 'A second YAML document starts here. Keep one in each file.');
    this.value = value;
  }

  private setEntry(frame: Frame, map: JsonObject, value: Json): void {
    const key = frame.key as string;
    if (Object.hasOwn(map, key) && !frame.inherited?.delete(key)) {
      this.warn('duplicate-key', frame.keyOffset, `the key "${key}" is repeated. Its earlier value was dropped.`);
    }
    this.options.onEntry?.(map, key, frame.keyOffset);
    put(map, key, value);
  }

  /** https://yaml.org/type/merge.html: a map's own keys win, then those of the earlier source. */
  private merge(frame: Frame, map: JsonObject, sources: Json): void {
    frame.inherited ??= new Set();
    for (const source of Array.isArray(sources) ? sources : [sources]) {
      if (!isObject(source)) throw this.error(frame.keyOffset, 'The merge key << takes a map or a list of maps.');
      for (const key of Object.keys(source).filter((name) => !Object.hasOwn(map, name))) {
        put(map, key, source[key]);
        frame.inherited.add(key);
      }
    }
  }

  private keys(): string[] {
    return this.frames.map(({ value, key }) => (Array.isArray(value) ? String(value.length) : (key ?? '')));
  }

  private warn(code: string, offset: number, message: string): void {
    if (this.diagnostics.length === MAX_WARNINGS) return;
    const more = this.diagnostics.length === MAX_WARNINGS - 1 ? ' Any later ones are not listed.' : '';
    const { line } = this.source.positionOf(offset);
    const pointer = this.keys().reduce(child, '');
    this.diagnostics.push({ severity: 'warning', code, message: `Line ${line}: ${message}${more}`, pointer });
  }

  private error(offset: number, message: string, code = 'syntax'): DocumentError {
    return errorAt(this.source.positionOf(offset), code, message);
  }
}
