import { isObject, objectOf, textOf } from '../../base/json.ts';
import { flag } from '../../document/opt-out.ts';
import type { Operation, ToolAnnotations } from '../catalog.ts';

const OVERRIDING = ['x-mcp', 'x-speakeasy-mcp', 'x-gram', 'x-scalar-expose'];
const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'] as const;

export interface Overrides {
  name?: string;
  title?: string;
  summary?: string;
  description?: string;
  annotations?: ToolAnnotations;
}

/** What the operation's vendor extensions say about its tool. */
export function overridesOf({ source }: Operation): Overrides {
  const blocks = OVERRIDING.map((extension) => source[extension]).filter(isObject);
  if (blocks.length === 0) return {};
  const first = (key: string) => blocks.map((block) => textOf(block[key])).find(Boolean);
  const annotations: ToolAnnotations = {};
  for (const block of blocks) {
    for (const hint of HINTS) {
      const value = flag(block[hint] ?? objectOf(block.annotations)[hint]);
      if (value !== undefined) annotations[hint] ??= value;
    }
  }
  return {
    name: first('name'),
    title: first('title'),
    summary: first('summary'),
    description: first('description'),
    annotations,
  };
}
