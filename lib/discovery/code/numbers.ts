import {
  asDouble,
  digitsOf,
  type ExactNumber,
  exactNumber,
  exactValue,
  isExact,
  isLargeInteger,
  isPrintedDouble,
  parseExact,
  replaceScalars,
} from '../../base/exact-json.ts';
import { copyOf, type Json } from '../../base/json.ts';
import { checkArguments, firstDifference } from '../../call/arguments/check-arguments.ts';
import { type Path, pathText } from '../../call/arguments/problem.ts';
import { Refusal } from '../../call/outcome.ts';
import { isWrite } from '../../call/write-status.ts';
import type { Tool } from '../../mapping/catalog.ts';

// A script has plain values: a long fraction is the nearest double, and an integer past 2^53 is a string. This file
// remembers what each value was in a response, so that it can go out as it came in.

/** What one value of the script's has stood for. */
interface Origin {
  exact?: ExactNumber;
  /** Whether it has also stood for something else: itself, or other digits. */
  several?: true;
}

/** About half a million values. */
const MAX_ORIGINS = 1_000_000;
const ANY_FIELD = Symbol();

/** The items of a list have its name: a script may filter or sort them. */
function fieldOf(path: Readonly<Path>): string {
  return path.findLast((key) => typeof key === 'string')?.slice(0, 64) ?? '';
}

function mayStandForExact(value: unknown): value is number | string {
  return typeof value === 'number' || (typeof value === 'string' && isLargeInteger(value));
}

/** Whether a double has so many digits that a script has read it, and did not write or compute the same by chance. */
function isDistinctive(value: number): boolean {
  return value.toExponential().replace(/e.*|\D/g, '').length >= 15;
}

export function createNumberMemory() {
  const origins = new Map<string | symbol, Map<unknown, Origin>>();
  let count = 0;
  /** The types of the script's values that stand for an exact number. */
  const standIns = new Set<string>();

  function remember(field: string | symbol, value: unknown, exact: ExactNumber | undefined): void {
    const known = origins.get(field)?.get(value);
    if (known) {
      if (String(known.exact) !== String(exact)) known.several = true;
      if (exact && (!known.exact || isPrintedDouble(digitsOf(known.exact)))) known.exact = exact;
    } else if (++count <= MAX_ORIGINS) origins.set(field, (origins.get(field) ?? new Map()).set(value, { exact }));
  }

  /** The exact number that a value stands for, or may stand for if `several`. */
  function originOf(value: unknown, path: Readonly<Path>): Origin | undefined {
    if (!standIns.has(typeof value) || !mayStandForExact(value)) return undefined;
    if (count > MAX_ORIGINS) return { exact: exactNumber(String(value)), several: true };
    const inField = origins.get(fieldOf(path))?.get(value);
    const { exact, several } = inField ?? origins.get(ANY_FIELD)?.get(value) ?? {};
    if (exact === undefined) return undefined;
    if (!several && (inField || (typeof value === 'number' && isDistinctive(value)))) return { exact };
    // 19.989999999999998 is only a longer way to print 19.99, so the script's own number loses nothing.
    return isPrintedDouble(digitsOf(exact)) ? undefined : { exact, several: true };
  }

  return {
    /** A JSON body's value for the script. */
    read(body: { text: string; value: unknown }): unknown {
      return replaceScalars(exactValue(body), (given, path) => {
        const exact = isExact(given) ? given : undefined;
        const value = typeof given === 'bigint' ? String(given) : exact ? asDouble(exact) : given;
        if (!mayStandForExact(value)) return value;
        if (exact) standIns.add(typeof value);
        for (const field of [fieldOf(path), ANY_FIELD]) remember(field, value, exact);
        // JSON would print an infinite double as null.
        return typeof value === 'number' && !Number.isFinite(value) ? given : value;
      });
    },

    /** A call's arguments with their digits and types. A string that starts with `mark` holds JSON to send as it is. */
    restoreArguments(tool: Tool, args: Json, mark: string): unknown {
      let hasAmbiguousType = false;
      const restored = (prefersNumbers: boolean) =>
        replaceScalars(copyOf(args), (value, path) => {
          if (typeof value === 'string' && value.startsWith(mark)) return parseExact(value.slice(mark.length));
          // A whole response has no name, and neither has a whole body.
          const { exact, several } = originOf(value, path[0] === 'body' ? path.slice(1) : path) ?? {};
          if (exact === undefined || !several) return exact ?? value;
          if (!isWrite(tool)) return value;
          if (typeof value === 'number')
            throw ambiguousNumber(path, digitsOf(exact), `asNumber("${value}") to send ${value}`);
          hasAmbiguousType ||= isInJson(tool, path);
          return prefersNumbers && isInJson(tool, path) ? exact : value;
        });
      const withStrings = restored(false);
      return hasAmbiguousType ? bySchema(tool, withStrings, restored(true)) : withStrings;
    },

    /** The script's result, in which a long fraction has its digits again where that is certain. */
    restoreResult(result: unknown): unknown {
      if (!standIns.has('number')) return result;
      return replaceScalars(result, (value, path) => {
        const origin = typeof value === 'number' ? originOf(value, path) : undefined;
        return origin && !origin.several ? origin.exact : value;
      });
    },
  };
}

export type NumberMemory = ReturnType<typeof createNumberMemory>;

/** In a parameter or a form's own field, a number and a string are the same text. */
function isInJson(tool: Tool, [argument, ...keys]: Readonly<Path>): boolean {
  const plan = tool.plan();
  if (argument !== 'body')
    return plan.parameters.some(
      ({ value, mediaType }) => mediaType && 'argument' in value && value.argument === argument,
    );
  return plan.body?.kind === 'json' || keys.filter((key) => typeof key === 'string').length > 1;
}

/** Where the schema names a type, both forms are repaired to the same arguments, or only one is valid. */
function bySchema(tool: Tool, withStrings: unknown, withNumbers: unknown): unknown {
  const [strings, numbers] = [withStrings, withNumbers].map((args) => {
    try {
      return Object.fromEntries(checkArguments(tool.plan(), args));
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  });
  if (!strings || !numbers) return numbers ? withNumbers : withStrings;
  const path = firstDifference(strings, numbers);
  if (!path) return withStrings;
  const digits = path.reduce<unknown>((value, key) => (value as Record<string, unknown>)[key], strings);
  throw ambiguousNumber(path, String(digits), 'asString(value) to send a string');
}

function ambiguousNumber(path: Readonly<Path>, digits: string, otherwise: string): Refusal {
  return new Refusal(
    `\`${pathText([...path])}\` may or may not be the number ${digits} from a response. Pass asNumber("${digits}") to send that number, or ${otherwise}.`,
  );
}
