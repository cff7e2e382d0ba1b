import { type ErrorCode, isAlias, isMap, isNode, isPair, isScalar, isSeq, parseAllDocuments } from 'yaml';
import { type DocumentError, errorAt } from '../document.ts';
import { TOO_DEEP } from '../limits.ts';
import { unclosedError } from './unclosed.ts';
import { NON_BREAKING_SPACES, type Source, type ValueBuilder } from './value-builder.ts';
import { withLineFeeds, yamlTokens } from './yaml-tokens.ts';

const CHECK_INDENT = 'Check the indentation of this line and the one above.';
const ADVICE: Partial<Record<ErrorCode, string>> = {
  BAD_INDENT: CHECK_INDENT,
  MULTILINE_IMPLICIT_KEY: 'Check for a missing colon, and the indentation.',
  BLOCK_AS_IMPLICIT_KEY: 'Quote a value that holds ": ", or check the indentation of the next line.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  BAD_SCALAR_START: 'Put the value in quotes.',
  TAB_AS_INDENT: 'Indent with spaces.',
};

/** The error for a parser's complaint at an offset, or for the open quote or bracket that caused it. */
export function yamlError(source: Source, offset: number, message: string): DocumentError {
  return (
    unclosedError('YAML', source, yamlTokens(source.body), offset) ??
    errorAt(source.positionOf(offset), 'syntax', message)
  );
}

export function readTolerantYaml(source: Source, builder: ValueBuilder): void {
  const { body, positionOf } = source;
  const options = { schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false, prettyErrors: false };
  for (const { errors, contents } of parseAllDocuments(withLineFeeds(body), options)) {
    const [error] = errors;
    if (error?.code === 'RESOURCE_EXHAUSTION') throw errorAt(positionOf(error.pos[0]), 'too-deep', TOO_DEEP);
    if (error) {
      const hasFalseSpace = /^[^\n]*(^ *|[:-])\u00A0/.test(body.slice(error.pos[0]));
      const advice = hasFalseSpace ? NON_BREAKING_SPACES : ADVICE[error.code];
      const message = `Invalid YAML. ${error.message}. ${advice ?? ''}`;
      throw yamlError(source, error.pos[0], message.trimEnd());
    }
    report(contents, 0, builder);
  }
}

function report(node: unknown, parentOffset: number, builder: ValueBuilder): void {
  if (isPair(node)) {
    report(node.key, parentOffset, builder);
    report(node.value, parentOffset, builder);
    return;
  }
  const offset = (isNode(node) ? node.range?.[0] : undefined) ?? parentOffset;
  if (isNode(node) && node.tag) builder.tag(node.tag.replace('tag:yaml.org,2002:', '!!'), offset);
  if (isAlias(node)) builder.alias(node.source, offset);
  else if (isScalar(node)) builder.scalar(node.source ?? '', node.type === 'PLAIN', offset, node.anchor);
  else if (isMap(node) || isSeq(node)) {
    builder.open(isMap(node) ? 'map' : 'list', offset, node.anchor);
    for (const item of node.items) report(item, offset, builder);
    builder.close();
  } else builder.scalar('', true, offset);
}
