import { closestName } from '../base/closest-name.ts';
import { isObject, type Json, objectOf } from '../base/json.ts';
import { child, keysOf, pointerTo, valueAt } from '../base/pointer.ts';
import { percentDecoded } from '../base/url.ts';
import { oneLine } from '../base/wording.ts';
import { DATA, type Kind, kindAt } from '../document/bundle/grammar.ts';
import type { Document } from '../document/document.ts';
import type { Catalog } from './catalog.ts';
import type { Report } from './diagnostics.ts';
import { targetOf } from './translation/inheritance.ts';

/** Each guess compares a name with all of a section's. */
const MAX_GUESSES = 50;

/** Names the first step of a reference that the document lacks. */
function whyDangling(document: Document, reference: string, guesses: boolean): string {
  const keys = keysOf(percentDecoded(reference.slice(1)));
  const at = keys.findIndex((_, index) => valueAt(document, pointerTo(keys.slice(0, index + 1))) === undefined);
  const missing = keys[at] ?? '';
  const meant = guesses && closestName(missing, Object.keys(objectOf(valueAt(document, pointerTo(keys.slice(0, at))))));
  // Upgrading Swagger turned its `definitions` into these, which its author would not recognise.
  const lacking = meant
    ? missing
    : keys
        .slice(at)
        .join('/')
        .replace(/^(components\/)?schemas\//, '');
  return `This \`$ref\` leads nowhere: there is no \`${oneLine(lacking)}\`.${meant ? ` Did you mean \`${oneLine(meant)}\`?` : ''}`;
}

/** Whether references alone lead from this object back to it. */
function isCircular(document: Document, start: Json): boolean {
  const passed = new Set<Json | undefined>();
  let value: Json | undefined = start;
  while (isObject(value) && typeof value.$ref === 'string' && !passed.has(value) && passed.size < 64) {
    passed.add(value);
    value = targetOf(document, value.$ref)?.value;
  }
  return value === start;
}

/**
 * Reports each local `$ref` that leads nowhere and that some tool reaches, through its responses too. Loading has
 * reported those to other files, and `known` has the places that building the tools has.
 */
export function reportBrokenReferences({ document, tools }: Catalog, known: Set<string>, report: Report): void {
  const seen = new Set<Json>();
  let count = 0;
  // A queue, since a chain of schemas can be longer than the stack.
  const queue: [value: Json | undefined, kind: Kind, pointer: string][] = [
    [objectOf(document.components).securitySchemes, 'securityScheme*', '/components/securitySchemes'],
  ];
  for (const { operation } of tools) {
    queue.push([operation.source, 'operation', operation.pointer]);
    queue.push([operation.pathItem.parameters, 'parameter*', `${operation.pathItemPointer}/parameters`]);
  }

  function follow(holder: Json, reference: Json | undefined, kind: Kind): string | undefined {
    if (reference === null) return 'This `$ref` is empty. In YAML, # starts a comment, so put the value in quotes.';
    if (typeof reference !== 'string' || !reference.startsWith('#/')) return undefined;
    const target = targetOf(document, reference);
    if (!target) return whyDangling(document, reference, count++ < MAX_GUESSES);
    queue.push([target.value, kind, target.pointer]);
    return isCircular(document, holder) ? 'This `$ref` leads only to others, and back to itself.' : undefined;
  }

  for (const [value, kind, pointer] of queue) {
    if (typeof value !== 'object' || value === null || seen.has(value)) continue;
    seen.add(value);
    const problem = isObject(value) && follow(value, value.$ref, kind);
    if (problem && !known.has(pointer)) report('broken-reference', problem, `${pointer}/$ref`);
    for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      const inner = typeof member === 'object' ? kindAt(kind, key) : DATA;
      if (inner !== DATA) queue.push([member, inner, child(pointer, key)]);
    }
  }
}
