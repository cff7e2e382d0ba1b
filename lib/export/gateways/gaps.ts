import { someOf } from '../../base/wording.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { DEMO_ORIGIN } from '../../samples/demo/origin.ts';
import type { Settings } from '../../settings/schema.ts';
import type { GatewaySource } from './gateway-source.ts';

/** Something that a gateway does otherwise than Toolwright, and the tools that it concerns. */
export type ToolGap = [consequence: string, concerns: (tool: Tool) => boolean];

const STANDARD_METHODS = ['GET', 'PUT', 'POST', 'DELETE', 'OPTIONS', 'HEAD', 'PATCH', 'TRACE'];

const SHARED_GAPS: ToolGap[] = [
  [
    'It reads the eight classic HTTP methods only, so it makes no tool of',
    ({ operation }) => !STANDARD_METHODS.includes(operation.method),
  ],
  [
    'It cannot fix or generate an argument, so the model chooses every value of',
    (tool) => {
      const { parameters, body } = tool.plan();
      const hasFixedBody = body !== undefined && (body.fixedValue !== undefined || body.fixedFields.length > 0);
      return hasFixedBody || parameters.some(({ value }) => value.from !== 'argument');
    },
  ],
  [
    'It encodes the slashes of path values that span segments, in',
    (tool) => tool.plan().parameters.some(({ multiSegment }) => multiSegment),
  ],
];

const LONG_INTEGER = /"(enum":\[([\d.-]{1,15},)*|const":|default":)-?\d{16}/;

/** Settings that neither gateway has. */
const SHARED_UNSUPPORTED = ['omit', 'detail', 'client', 'maxResultChars'] as const;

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
    ...(['omit', 'pinned', 'accept'] as const).filter((key) => perOperation.some((entry) => entry[key])),
  ];
  if (lost.length === 0) return [];
  return [
    `It has no equal for these settings, which are not carried: ${[...new Set(lost)].map((key) => `\`${key}\``).join(', ')}.`,
  ];
}
