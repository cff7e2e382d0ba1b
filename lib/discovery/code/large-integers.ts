import { exactValue, isLargeInteger, mayHoldExact, replaceScalars } from '../../base/exact-json.ts';

type Path = readonly (string | number)[];
type Kind = 'number' | 'string' | 'both';

/** About a quarter of a million integers. */
const MAX_ENTRIES = 750_000;

/** The digits with the last two keys that lead to them, with the last one, and alone. */
function placesOf(digits: string, path: Path): string[] {
  const [parent, name] = [path.at(-2), path.at(-1)].map((key) => String(key).slice(0, 64));
  return [`${digits}/${name}/${parent}`, `${digits}/${name}`, digits];
}

/**
 * A script has integers past 2^53 as strings, which it can compare and use as keys. This remembers which strings were
 * numbers in a response, so that they are numbers again in a request. Digits that came both ways, as in `id` and
 * `id_str`, are told apart by the names of their fields.
 */
export function createIntegerMemory() {
  const kinds = new Map<string, Kind>();
  let full = false;

  function remember(digits: string, path: Path, kind: Kind): void {
    for (const place of placesOf(digits, path)) {
      const known = kinds.get(place);
      if (known) kinds.set(place, known === kind ? kind : 'both');
      else if (kinds.size < MAX_ENTRIES) kinds.set(place, kind);
      else full = true;
    }
  }

  function restore(value: unknown, path: Path): unknown {
    if (typeof value !== 'string' || !isLargeInteger(value)) return value;
    if (full && !kinds.has(value)) {
      throw new Error(
        `The script read too many large integers to tell whether ${value} was a number. Read fewer, or pass BigInt(value).`,
      );
    }
    const nearest = placesOf(value, path).find((place) => kinds.has(place));
    return nearest && kinds.get(nearest) === 'number' ? BigInt(value) : value;
  }

  return {
    /** A JSON body's value for the script. Long decimals stay exact. */
    read(body: { text: string; value: unknown }): unknown {
      if (!/\d{16}/.test(body.text) && !mayHoldExact(body.text)) return body.value;
      return replaceScalars(exactValue(body), (value, path) => {
        if (typeof value === 'string' && isLargeInteger(value)) remember(value, path, 'string');
        if (typeof value !== 'bigint') return value;
        remember(String(value), path, 'number');
        return String(value);
      });
    },
    /** A call's arguments, changed in place. */
    restore: (args: unknown): unknown => (kinds.size > 0 ? replaceScalars(args, restore) : args),
  };
}

export type IntegerMemory = ReturnType<typeof createIntegerMemory>;
