import { createScanner, printParseErrorCode, visit } from 'jsonc-parser';
import { errorAt } from '../document.ts';
import { type Token, unclosedError } from './unclosed.ts';
import { NON_BREAKING_SPACES, type Source, type ValueBuilder } from './value-builder.ts';

const CAUSES: Record<string, string> = {
  InvalidSymbol: 'This is not a JSON value. Text needs straight double quotes, and there is no NaN or Infinity.',
  InvalidNumberFormat: 'This number is not valid JSON.',
  UnexpectedEndOfNumber: 'This number is not complete.',
  PropertyNameExpected: 'A key in double quotes is expected here.',
  ValueExpected: 'A value is expected here.',
  ColonExpected: 'A colon is missing before this.',
  CommaExpected: 'A comma is missing before this, or a bracket above is not closed.',
  CloseBraceExpected: 'A closing } is missing. Check that the whole document was copied.',
  CloseBracketExpected: 'A closing ] is missing. Check that the whole document was copied.',
  EndOfFileExpected: 'The JSON has already ended. Remove this text, or a bracket too many above it.',
  UnexpectedEndOfComment: 'This comment is not closed with */.',
  UnexpectedEndOfString: 'This string is not closed on its line. Add the quote, or write a line break as \\n.',
  InvalidUnicode: 'This string has a \\u that four hexadecimal digits do not follow.',
  InvalidEscapeCharacter: 'This string has an unknown escape. Write a backslash as \\\\.',
  InvalidCharacter: 'This string holds a control character. Write a tab as \\t.',
};

const KINDS: Record<string, Token['kind']> = { '"': 'quoted', '{': 'open', '[': 'open', '}': 'close', ']': 'close' };

function* jsonTokens(body: string): Iterable<Token> {
  const scanner = createScanner(body, true);
  for (scanner.scan(); scanner.getTokenOffset() < body.length; scanner.scan()) {
    const offset = scanner.getTokenOffset();
    yield { kind: KINDS[body.charAt(offset)] ?? 'other', offset, length: scanner.getTokenLength() };
  }
}

/** JSON, with comments and trailing commas. */
export function readJson(source: Source, builder: ValueBuilder): void {
  const { body, positionOf } = source;
  visit(
    body,
    {
      onObjectBegin: (offset) => builder.open('map', offset),
      onArrayBegin: (offset) => builder.open('list', offset),
      onObjectEnd: () => builder.close(),
      onArrayEnd: () => builder.close(),
      onObjectProperty: (name, offset) => builder.scalar(name, false, offset),
      onLiteralValue: (value: unknown, offset, length) => {
        if (typeof value === 'string') builder.scalar(value, false, offset);
        else builder.scalar(body.slice(offset, offset + length), true, offset);
      },
      onError: (code, offset) => {
        const name = printParseErrorCode(code);
        const cause = body[offset] === '\u00A0' ? NON_BREAKING_SPACES : CAUSES[name];
        const mayBeEffect = name.endsWith('Expected') || body[offset - 1] === '"';
        const unclosed = mayBeEffect ? unclosedError('JSON', source, jsonTokens(body), offset) : undefined;
        throw unclosed ?? errorAt(positionOf(offset), 'syntax', `Invalid JSON. ${cause ?? name}`);
      },
    },
    { allowTrailingComma: true },
  );
}
