import { objectOf, textOf } from '../../document/json.ts';
import { byteLength } from '../../schema/size.ts';
import { someNode } from '../../schema/walk.ts';
import type { ClientProfile } from '../../settings/clients.ts';
import type { ToolDefinition } from '../catalog.ts';
import { lacksItems } from './fit-client.ts';
import { outsideSubset } from './subset.ts';

export type Effect = 'refused' | 'cut';

/** One limit of one client. */
export interface Check {
  code: string;
  effect: Effect;
  /** Completes "3 tools have ...". */
  fault: string;
  fails(definition: ToolDefinition): boolean;
  /** Set when the preset causes the fault, so that fitting to the client would not mend it. */
  ofPreset?: boolean;
}

export function checksOf(client: ClientProfile): Check[] {
  return [...nameChecks(client), ...proseChecks(client), ...schemaChecks(client)].filter(
    (check) => typeof check === 'object',
  );
}

type Checks = (Check | undefined | false | 0)[];

function nameChecks({ maxNameLength, rewritesNames, namePattern, argumentPattern }: ClientProfile): Checks {
  const effect = rewritesNames ? 'cut' : 'refused';
  return [
    maxNameLength && {
      code: 'name-length',
      effect,
      fault: `a name of over ${maxNameLength} characters, the most that fits beside a server name of 12`,
      fails: ({ name }) => name.length > maxNameLength,
    },
    namePattern && {
      code: 'name-characters',
      effect,
      fault: 'a name with characters other than letters, digits, _ and -',
      fails: ({ name }) => !namePattern.test(name),
      ofPreset: true,
    },
    argumentPattern && {
      code: 'argument-name',
      effect: 'refused',
      fault: 'an argument name that is too long or has unusual characters',
      fails: ({ inputSchema }) =>
        Object.keys(objectOf(inputSchema.properties)).some((key) => !argumentPattern.test(key)),
      ofPreset: true,
    },
  ];
}

function proseChecks({ description, maxArgumentDescriptionLength: most }: ClientProfile): Checks {
  return [
    description && {
      code: 'description-length',
      effect: description.beyond,
      fault: `a description of over ${description.maxLength} characters`,
      fails: (definition) => definition.description.length > description.maxLength,
    },
    most && {
      code: 'argument-description-length',
      effect: 'cut',
      fault: `an argument description of over ${most} characters`,
      fails: ({ inputSchema }) => someNode(inputSchema, (node) => (textOf(node.description)?.length ?? 0) > most),
    },
  ];
}

function schemaChecks({ maxSchemaBytes, lostKeywords, arraysNeedItems, subset }: ClientProfile): Checks {
  return [
    maxSchemaBytes && {
      code: 'schema-size',
      effect: 'cut',
      fault: `an input schema of over ${maxSchemaBytes} bytes, which loses its descriptions and then its nested fields`,
      fails: ({ inputSchema }) => byteLength(inputSchema) > maxSchemaBytes,
    },
    lostKeywords && {
      code: 'lost-keywords',
      effect: 'cut',
      fault: 'formats, defaults, patterns or bounds that may never reach the model',
      fails: ({ inputSchema }) => someNode(inputSchema, (node) => lostKeywords.some((keyword) => keyword in node)),
    },
    arraysNeedItems && {
      code: 'array-without-items',
      effect: 'refused',
      fault: 'an array without items',
      fails: ({ inputSchema }) => someNode(inputSchema, lacksItems),
    },
    subset && {
      code: 'schema-subset',
      effect: 'refused',
      fault: 'references, type lists, other enums than strings or keywords outside the older schema subset',
      fails: ({ inputSchema }) => someNode(inputSchema, (node) => outsideSubset(node, subset)),
    },
  ];
}
