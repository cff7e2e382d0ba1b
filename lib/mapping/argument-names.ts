import type { Rules } from '../settings/presets.ts';
import type { Declared } from './declared-parameters.ts';
import { safeName } from './safe-name.ts';
import { fitName, shortHash, withSuffix } from './short-hash.ts';

const MAX_KEY_LENGTH = 64;
const COMPARISONS: Record<string, string> = { '<': '_lt_', '>': '_gt_', '<=': '_lte_', '>=': '_gte_', '!=': '_ne_' };

/** A key that no model API refuses. */
export function safeArgumentName(name: string, rules: Rules): string {
  if (name === '__proto__') return 'proto';
  if (rules.argumentNames === 'identifier') return name.replace(/\W/gu, '_').replace(/^\d/, '_$&');
  if (/^[\w-]{1,64}$/.test(name)) return name;
  const spelled = name.replace(/[<>]=?|!=/g, (sign) => ` ${COMPARISONS[sign]} `);
  return fitName(safeName(spelled, 'merge') || `arg_${shortHash(name)}`, MAX_KEY_LENGTH);
}

/** A distinct argument name for each parameter, none of them reserved. */
export function nameArguments(parameters: Declared[], reserved: string[], rules: Rules): Map<Declared, string> {
  const names = new Map(parameters.map((parameter) => [parameter, safeArgumentName(parameter.name, rules)]));
  const taken = new Set([...reserved, ...names.values()]);
  if (taken.size === reserved.length + parameters.length) return names;

  const places = new Map<string, string[]>(reserved.map((name) => [name, ['reserved']]));
  for (const [{ location }, name] of names) places.set(name, [...(places.get(name) ?? []), location]);
  for (const [parameter, name] of names) {
    const rivals = places.get(name) ?? [];
    // Of `filter` and `$filter` in one location, the one that needed no change keeps its name.
    const keeps =
      rivals.length === 1 || (parameter.name === name && rivals.every((place) => place === parameter.location));
    if (keeps) continue;
    let prefixed = fitName(`${parameter.location}_${name}`, MAX_KEY_LENGTH);
    for (let count = 2; taken.has(prefixed); count++) {
      prefixed = withSuffix(`${parameter.location}_${name}`, String(count), MAX_KEY_LENGTH);
    }
    taken.add(prefixed);
    names.set(parameter, prefixed);
  }
  return names;
}
