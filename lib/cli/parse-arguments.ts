import { parseArgs } from 'node:util';
import { type Flags, flagName, type Invocation, UsageError } from './command.ts';

/** A switch is `--name` or `--no-name`, and also takes `true` or `false`. */
export function parseArguments(args: string[], flags: Flags): Invocation {
  const keys = new Map(Object.keys(flags).map((key) => [flagName(key).slice(2), key]));
  const isSwitch = (name: string) => keys.has(name) && !flags[keys.get(name) as string]?.value;
  const options = Object.fromEntries(
    [...keys].map(([name, key]) => [
      name,
      { type: isSwitch(name) ? ('boolean' as const) : ('string' as const), multiple: flags[key]?.repeats ?? false },
    ]),
  );
  try {
    const { values, positionals } = parseArgs({
      args: foldSwitchValues(args, isSwitch),
      options,
      allowPositionals: true,
      allowNegative: true,
    });
    return {
      positionals,
      flags: Object.fromEntries(Object.entries(values).map(([name, value]) => [keys.get(name), value])),
    };
  } catch (error) {
    // Node's message for an unknown option goes on to advice that fits no command of ours.
    throw new UsageError((error as Error).message.replace(/\. To specify a positional.*/s, '.'));
  }
}

function foldSwitchValues(args: string[], isSwitch: (name: string) => boolean): string[] {
  const folded: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const [, name = '', inline] = /^--([\w-]+)(?:=(.*))?$/.exec(args[index] as string) ?? [];
    const value = inline ?? args[index + 1];
    if (isSwitch(name) && (value === 'true' || value === 'false')) {
      folded.push(value === 'true' ? `--${name}` : `--no-${name}`);
      if (inline === undefined) index++;
    } else folded.push(args[index] as string);
  }
  return folded;
}
