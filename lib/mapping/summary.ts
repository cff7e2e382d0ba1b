import { objectOf, textOf } from '../base/json.ts';
import { oncePer } from '../base/once.ts';
import { resolved, resolveReference } from '../base/pointer.ts';
import { collapseSpaces } from '../base/text.ts';
import type { Rules } from '../settings/presets.ts';
import type { Catalog, Tool, ToolAnnotations } from './catalog.ts';
import type { OperationContext } from './context.ts';
import { safeName } from './naming/safe-name.ts';
import { responsesOf, SAFE_METHODS } from './operations.ts';
import { plainText } from './plain-text.ts';
import { type Overrides, overridesOf } from './vendors/extensions.ts';
import { AWS_QUERY_WARNING, usesAwsQueryBody } from './vendors/quirks.ts';

const MAX_LINKS = 4;

/** Each tool's name, by its operationId and by the pointer of its operation. */
const linkTargets = oncePer(
  ({ tools }: Catalog) =>
    new Map(tools.flatMap(({ name, operation }) => [operation.rawName, operation.pointer].map((key) => [key, name]))),
);

/** One sentence on the tools that this one's result feeds, from its responses' `links`. */
function linkSentence({ document, operation }: OperationContext, catalog: Catalog): string | undefined {
  const uses = new Set<string>();
  for (const response of responsesOf(document, operation)) {
    for (const value of Object.values(objectOf(response.value.links))) {
      const link = resolved(document, value);
      const target = textOf(link.operationId) ?? resolveReference(document, textOf(link.operationRef) ?? '')?.pointer;
      const name = target && linkTargets(catalog).get(target);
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

const MAX_TITLE_LENGTH = 200;

/** A POST may create a thing or trigger anything, so it has no `destructiveHint` and clients assume the worst. */
function impliedHints(method: string, safe: boolean, style: Rules['annotations']): ToolAnnotations {
  if (style === 'read-and-destroy') return { readOnlyHint: safe, destructiveHint: !safe && method === 'DELETE' };
  const destructive = !safe && (method === 'PUT' || method === 'PATCH' || method === 'DELETE');
  return {
    readOnlyHint: safe,
    ...((safe || destructive) && { destructiveHint: destructive }),
    idempotentHint: safe || method === 'PUT' || method === 'DELETE',
    openWorldHint: true,
  };
}

function annotationsOf(
  { operation, settings: { rules } }: OperationContext,
  stated: ToolAnnotations = {},
): ToolAnnotations {
  const { method, classifiedBy } = operation;
  const byMethod = rules.annotations === 'read-and-destroy' ? method === 'GET' : SAFE_METHODS.has(method);
  // A preset shows what its system would advertise, and that system reads no hints.
  const safe = classifiedBy === 'setting' || rules.vendorExtensions ? operation.safe : byMethod;
  // Where a setting turns a write into a read or the reverse, the document's other hints no longer apply.
  const isOverruled = classifiedBy === 'setting' && (stated.readOnlyHint ?? byMethod) !== safe;
  const { destructiveHint, idempotentHint, ...neutral } = stated;
  return { ...impliedHints(method, safe, rules.annotations), ...(isOverruled ? neutral : stated), readOnlyHint: safe };
}

/** Whether the description starts with the summary's whole words, and so makes it redundant. */
function opensWith(detail: string, summary: string): boolean {
  const words = summary.replace(/\.$/, '');
  const isSame = detail.slice(0, words.length).toLowerCase() === words.toLowerCase();
  return isSame && !/^(?!s\b)\w/.test(detail.slice(words.length, words.length + 2));
}

/** For an operation without words of its own: its route, and what the path item says of all its operations. */
function routeDescription({ operation: { key, pathItem } }: OperationContext): string {
  const shared = plainText(textOf(pathItem.summary) ?? textOf(pathItem.description) ?? '');
  return shared ? `${key}\n\n${shared}` : key;
}

function plainDescription(context: OperationContext, overrides: Overrides, summary: string, catalog: Catalog): string {
  const { operation } = context;
  const detail = plainText(overrides.description ?? textOf(operation.source.description) ?? '');
  const standsAlone = opensWith(detail, summary) || (overrides.description && !overrides.summary);
  const text = (standsAlone ? detail : [summary, detail].filter(Boolean).join('\n\n')) || routeDescription(context);
  return [
    operation.deprecated && !/deprecated/i.test(text) ? `Deprecated. ${text}` : text,
    linkSentence(context, catalog),
    usesAwsQueryBody(context) && AWS_QUERY_WARNING,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function literalDescription({ operation, settings: { rules, namespace } }: OperationContext, name: string): string {
  const parts = [textOf(operation.source.summary), textOf(operation.source.description)].filter(Boolean);
  if (rules.description === 'first') return parts[0] ?? (namespace ? name.slice(namespace.length + 1) : name);
  const id = textOf(operation.source.operationId);
  if (rules.citeOperationId && id && !name.includes(safeName(id, rules.underscores)))
    parts.push(`OpenAPI operationId: ${id}`);
  return parts.join('\n\n');
}

export function summarize(context: OperationContext, name: string, catalog: Catalog): ReturnType<Tool['summary']> {
  const { operation, settings, chosen } = context;
  const { rules } = settings;
  const overrides = rules.vendorExtensions ? overridesOf(operation) : {};
  const plain = rules.description === 'plain';
  const written = overrides.summary ?? textOf(operation.source.summary) ?? '';
  const summary = plain ? plainText(written) : written;
  const title = collapseSpaces(overrides.title ?? summary);
  return {
    name,
    // A summary that runs on is a description, and the tool has it as one.
    ...(rules.title && title && !(plain && title.length > MAX_TITLE_LENGTH) && { title }),
    description:
      chosen.description ??
      (plain ? plainDescription(context, overrides, summary, catalog) : literalDescription(context, name)),
    ...(settings.annotations && {
      annotations: annotationsOf(context, overrides.annotations),
    }),
  };
}
