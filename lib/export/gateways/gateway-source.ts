import { groupBy } from '../../base/group-by.ts';
import { oneLine, someOf } from '../../base/wording.ts';
import type { Document } from '../../document/document.ts';
import type { Catalog, Tool } from '../../mapping/catalog.ts';
import { isAnyUnchecked } from '../../mapping/context.ts';
import { SAFE_METHODS } from '../../mapping/operations.ts';
import { needsConfirmation } from '../../mapping/restrictions/confirm.ts';
import { STAND_IN_ORIGIN } from '../../mapping/security/servers.ts';
import { DEMO_ORIGIN } from '../../samples/demo/origin.ts';
import type { Settings } from '../../settings/schema.ts';
import { gatewayDocument, serverQueryOf } from './gateway-document.ts';

/** Both gateways take one server, and names and descriptions from the document alone, so ours are written into it. */
export interface GatewaySource {
  document: Document;
  server: URL;
  /** The tools on that server, by their operationId in `document`. */
  tools: Map<string, Tool>;
  warnings: string[];
}

export function gatewaySource(catalog: Catalog, nameOf: (tool: Tool) => string): GatewaySource {
  const unasked = catalog.tools.filter((tool) => !needsConfirmation(tool));
  const asking = catalog.tools.filter(needsConfirmation).map(({ name }) => name);
  const byServer = [...groupBy(unasked, serverOf)];
  // The server with the most tools, and none only if no tool has one.
  const weight = ([url, tools]: [string | undefined, Tool[]]) => (url ? tools.length : 0);
  const [url, served = []] = byServer.sort((a, b) => weight(b) - weight(a))[0] ?? [];
  const elsewhere = unasked.filter((tool) => serverOf(tool) !== url).map(({ name }) => name);
  const tools = byUniqueName(served, nameOf);
  const query = [...new Set(served.flatMap(serverQueryOf).map(({ name }) => `\`${oneLine(name)}\``))];
  return {
    document: gatewayDocument(catalog, tools, url ?? STAND_IN_ORIGIN),
    server: new URL(url ?? STAND_IN_ORIGIN),
    tools,
    warnings: [
      ...(url ? [] : [`The document names no usable server. Set \`baseUrl\`, or replace ${STAND_IN_ORIGIN}.`]),
      ...(query.length > 0
        ? [
            `It drops the query of the server's URL, so the model must pass ${someOf(query)}, as a required argument with one value.`,
          ]
        : []),
      ...(asking.length > 0
        ? [`It cannot ask the person, so these tools under \`confirm\` are left out: ${someOf(asking)}.`]
        : []),
      ...(elsewhere.length > 0
        ? [`It calls one server, so these tools on another are left out: ${someOf(elsewhere)}.`]
        : []),
    ],
  };
}

/** A gateway's own rules can make two of our names one. */
function byUniqueName(tools: Tool[], nameOf: (tool: Tool) => string): Map<string, Tool> {
  const named = new Map<string, Tool>();
  for (const tool of tools) {
    const stem = nameOf(tool) || 'operation';
    let name = stem;
    for (let count = 2; named.has(name); count++) name = `${stem}_${count}`;
    named.set(name, tool);
  }
  return named;
}

function serverOf(tool: Tool): string | undefined {
  const { server } = tool.plan();
  return 'url' in server ? server.url : undefined;
}

/** Something that a gateway does otherwise than Toolwright, and the tools that it concerns. */
export type ToolGap = [consequence: string, concerns: (tool: Tool) => boolean];

const STANDARD_METHODS = ['GET', 'PUT', 'POST', 'DELETE', 'OPTIONS', 'HEAD', 'PATCH', 'TRACE'];

const SHARED_GAPS: ToolGap[] = [
  [
    'It knows a read by its method alone, so nothing tells clients that these write:',
    ({ operation }) => !operation.safe && SAFE_METHODS.has(operation.method),
  ],
  [
    'It knows a read by its method alone, so nothing tells clients that these only read:',
    ({ operation }) => operation.safe && !SAFE_METHODS.has(operation.method),
  ],
  [
    'It reads the eight classic HTTP methods only, so it makes no tool of',
    ({ operation }) => !STANDARD_METHODS.includes(operation.method),
  ],
  [
    'It cannot fix or generate an argument, so the model chooses every value of',
    (tool) => {
      const { parameters, body } = tool.plan();
      const hasFixedBody = body !== undefined && (body.fixedValue !== undefined || body.fixedFields.length > 0);
      const ofServer = serverQueryOf(tool);
      return hasFixedBody || parameters.some((plan) => plan.value.from !== 'argument' && !ofServer.includes(plan));
    },
  ],
  [
    'It sends one media type for an object and a list alike, so a patch may fail in',
    (tool) => tool.plan().body?.stepsType !== undefined,
  ],
  [
    'It sends no version unless the model gives one, in',
    (tool) => tool.plan().parameters.some(({ value }) => value.from === 'argument' && value.fallback !== undefined),
  ],
  [
    'It encodes the slashes of path values that span segments, in',
    (tool) => tool.plan().parameters.some(({ multiSegment }) => multiSegment),
  ],
];

const LONG_INTEGER = /"(enum":\[([\d.-]{1,15},)*|const":|default":)-?\d{16}/;

/** Settings that neither gateway has. */
const SHARED_UNSUPPORTED = ['instructions', 'omit', 'detail', 'client', 'maxResultChars', 'structuredContent'] as const;

export function gapWarnings({ document, tools, server, warnings }: GatewaySource, gaps: ToolGap[]): string[] {
  const found = [...SHARED_GAPS, ...gaps].flatMap(([consequence, concerns]) => {
    const names = [...tools].filter(([, tool]) => concerns(tool)).map(([name]) => name);
    return names.length > 0 ? [`${consequence} ${someOf(names)}.`] : [];
  });
  const demo =
    server.origin === DEMO_ORIGIN ? ['The demo API exists only inside Toolwright: a gateway cannot call it.'] : [];
  const rounded = LONG_INTEGER.test(JSON.stringify(document))
    ? ['An enum, const or default has an integer of 16 digits or more, which `openapi.json` may hold rounded.']
    : [];
  return [...demo, ...warnings, ...found, ...rounded];
}

/** Names the settings that were chosen and that the gateway has no equal for. */
export function settingWarnings(settings: Settings, unsupported: (keyof Settings)[]): string[] {
  const perOperation = Object.values(settings.operations ?? {});
  const lost = [
    ...[...SHARED_UNSUPPORTED, ...unsupported].filter((key) => settings[key] !== undefined),
    ...(isAnyUnchecked(settings) ? ['validate'] : []),
    ...(['omit', 'select', 'pinned', 'accept'] as const).filter((key) => perOperation.some((entry) => entry[key])),
  ];
  if (lost.length === 0) return [];
  return [
    `It has no equal for these settings, which are not carried: ${[...new Set(lost)].map((key) => `\`${key}\``).join(', ')}.`,
  ];
}
