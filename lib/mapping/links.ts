import { objectOf, textOf } from '../base/json.ts';
import { dereference, resolveReference } from '../base/pointer.ts';
import type { Site } from './context.ts';
import { responsesOf } from './responses.ts';

const MAX_LINKS = 4;

/** Finds a tool's name by its operationId or by the pointer of its operation. */
export type ToolNameLookup = (idOrPointer: string) => string | undefined;

/** One sentence on the tools that this one's result feeds, from its responses' `links`. */
export function linkSentence({ document, operation }: Site, toolName: ToolNameLookup): string | undefined {
  const uses = new Set<string>();
  for (const response of responsesOf(document, operation)) {
    for (const value of Object.values(objectOf(response.value.links))) {
      const link = dereference(document, value)?.value ?? {};
      const target = textOf(link.operationId) ?? resolveReference(document, textOf(link.operationRef) ?? '')?.pointer;
      const name = target && toolName(target);
      if (!name) continue;
      const passed = Object.entries(objectOf(link.parameters)).flatMap(([parameter, expression]) => {
        const field = /^\$response\.body#\/(.+)/.exec(String(expression))?.[1]?.replaceAll('/', '.');
        return field ? [`\`${field}\` as \`${parameter.replace(/^(path|query|header|cookie)\./, '')}\``] : [];
      });
      uses.add(passed.length > 0 ? `${name} (${passed.join(', ')})` : name);
    }
  }
  return uses.size > 0 ? `Use the result with ${[...uses].slice(0, MAX_LINKS).join(', ')}.` : undefined;
}
