import { tally } from '../../base/group-by.ts';
import { fitName, shortHash, withSuffix } from '../../base/short-hash.ts';
import type { Rules } from '../../settings/presets.ts';
import type { Declared } from '../inputs/declared-parameters.ts';
import { readableName } from './safe-name.ts';

const MAX_KEY_LENGTH = 64;
const COMPARISONS: Record<string, string> = { '<': '_lt_', '>': '_gt_', '<=': '_lte_', '>=': '_gte_', '!=': '_ne_' };

/** A key that no model API refuses. */
export function safeArgumentName(name: string, rules: Rules): string {
  if (name === '__proto__') return 'proto';
  if (rules.argumentNames === 'identifier') return name.replace(/\W/gu, '_').replace(/^\d/, '_$&');
  if (/^[\w-]{1,64}$/.test(name)) return name;
  const spelled = name.replace(/[<>]=?|!=/g, (sign) => ` ${COMPARISONS[sign]} `);
  return fitName(readableName(spelled, 'merge') || `arg_${shortHash(name)}`, MAX_KEY_LENGTH);
}

/** Whether a model could not tell from the argument's name which parameter it stands for. */
export function hidesName(argument: string, { name, location }: Declared, rules: Rules): boolean {
  if (/[^ -~]/.test(name) || name.length > MAX_KEY_LENGTH) return true;
  return argument !== safeArgumentName(name, rules) && argument !== `${location}_${name}`;
}

/** A distinct argument name for each parameter, none of them reserved. */
export function nameArguments(parameters: Declared[], reserved: string[], rules: Rules): Map<Declared, string> {
  const names = new Map(parameters.map((parameter) => [parameter, safeArgumentName(parameter.name, rules)]));
  const taken = new Set([...reserved, ...names.values()]);
  if (taken.size === reserved.length + parameters.length) return names;

  const unchanged = new Set(parameters.map(({ name }) => name));

  const places = [...names].flatMap(([{ location }, name]) => [name, `${location} ${name}`]);
  const counts = tally([...reserved, ...places]);
  for (const [parameter, name] of names) {
    const { location } = parameter;
    const [here, everywhere] = [counts.get(`${location} ${name}`), counts.get(name)];
    const isRespelled = parameter.name !== name;
    // Of `filter` and `$filter` in one location, the one that needed no change keeps its name.
    if (everywhere === 1 || (!isRespelled && here === everywhere)) continue;
    // A hash, unlike a count, stays with its parameter when the document is reordered.
    const hashed = (salt: number) =>
      withSuffix(`${location}_${name}`, shortHash(parameter.name + salt), MAX_KEY_LENGTH);
    const isAlone = !isRespelled || here === 1 || (here === everywhere && here === 2 && unchanged.has(name));
    let prefixed = isAlone ? fitName(`${location}_${name}`, MAX_KEY_LENGTH) : hashed(0);
    for (let salt = 0; taken.has(prefixed); salt++) prefixed = hashed(salt);
    taken.add(prefixed);
    names.set(parameter, prefixed);
  }
  return names;
}
