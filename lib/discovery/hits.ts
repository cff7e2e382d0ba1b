import { oncePer } from '../base/once.ts';
import { isWrite } from '../call/write-status.ts';
import type { Tool } from '../mapping/catalog.ts';
import { clip, firstSentence } from '../mapping/projection/prose.ts';
import { signatureOf } from './signature.ts';
import { estimateTokens } from './token-estimate.ts';

/** Five hits stay within 1,000 tokens, as text and as JSON. */
const HIT_TOKENS = 200;
const MAX_PATH_LENGTH = 1000;

export interface Hit {
  name: string;
  method: string;
  path: string;
  access: 'read' | 'write';
  summary: string;
  signature: string;
}

export const hitOf = oncePer((tool: Tool): Hit => {
  const hit = {
    name: tool.name,
    method: tool.operation.method.toUpperCase(),
    path: clip(tool.operation.path, MAX_PATH_LENGTH),
    access: isWrite(tool) ? ('write' as const) : ('read' as const),
    summary: firstSentence(tool.summary().description, 110),
  };
  return { ...hit, signature: signatureOf(tool, HIT_TOKENS - estimateTokens(JSON.stringify(hit))) };
});

export function hitText({ name, method, path, access, summary, signature }: Hit): string {
  // An operation without a description is described by its route.
  const about = summary === `${method} ${path}` ? '' : `: ${summary}`;
  return `${name}(${signature})\n${access}, ${method} ${clip(path, 200)}${about}`;
}
