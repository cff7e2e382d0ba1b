import { CST, Lexer } from 'yaml';
import type { Token } from './unclosed.ts';

const KINDS: Partial<Record<CST.TokenType, Token['kind']>> = {
  'single-quoted-scalar': 'quoted',
  'double-quoted-scalar': 'quoted',
  'flow-map-start': 'open',
  'flow-seq-start': 'open',
  'flow-map-end': 'close',
  'flow-seq-end': 'close',
};

/** YAML counts a lone CR as a line break, which the `yaml` package does not. */
export function withLineFeeds(body: string): string {
  return body.replace(/\r(?!\n)/g, '\n');
}

/** Without spaces and comments. */
export function* yamlTokens(body: string): Iterable<Token> {
  let offset = 0;
  let isText = false;
  for (const text of new Lexer().lex(withLineFeeds(body))) {
    // The lexer's marks take no room in the text. One announces a plain or block scalar, whatever that starts with.
    const type: CST.TokenType | null = isText ? null : CST.tokenType(text);
    isText = type === 'scalar';
    if (type === 'flow-error-end') yield { kind: 'end', offset, length: 0 };
    if (type === 'scalar' || type === 'doc-mode' || type === 'flow-error-end') continue;
    if (type !== 'space' && type !== 'newline' && type !== 'comment')
      yield { kind: (type && KINDS[type]) ?? 'other', offset, length: text.length };
    offset += text.length;
  }
}
