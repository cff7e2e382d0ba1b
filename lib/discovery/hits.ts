import type { Tool } from '../mapping/catalog.ts';
import { clip, firstSentence } from '../mapping/projection/prose.ts';
import { isRead } from './meta-tools.ts';
import { signatureOf } from './signature.ts';
import { estimateTokens } from './token-estimate.ts';

/** Five hits stay within 1,000 tokens, as text and as JSON. */
const HIT_TOKENS = 190;

export interface Hit {
  name: string;
  method: string;
  path: string;
  access: 'read' | 'write';
  summary: string;
  signature: string;
}

const hits = new WeakMap<Tool, Hit>();

export function hitOf(tool: Tool): Hit {
  let hit = hits.get(tool);
  if (!hit) {
    const { method, path } = tool.operation;
    hit = {
      name: tool.name,
      method: method.toUpperCase(),
      path,
      access: isRead(tool) ? 'read' : 'write',
      summary: firstSentence(tool.summary().description, 110),
      signature: '',
    };
    hit.signature = signatureOf(tool, HIT_TOKENS - estimateTokens(JSON.stringify(hit)));
    hits.set(tool, hit);
  }
  return hit;
}

export function hitText({ name, method, path, access, summary, signature }: Hit): string {
  return `${name}(${signature})\n${access}, ${method} ${clip(path, 200)}: ${summary}`;
}
