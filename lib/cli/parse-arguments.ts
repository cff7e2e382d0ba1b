import { parseArgs } from 'node:util';
import { type Flags, flagName, type Invocation, UsageError } from './command.ts';

/** A switch is `--name` or `--no-name`, and also takes `true` or `false`. */
export async function parseArguments(args: string[], flags: Flags): Promise<Invocation> {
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
    const { message } = error as Error;
    // Node's message for an unknown option goes on to advice that fits no command of ours.
    const unknown = /^Unknown option '(.*?)'/.exec(message);
    if (!unknown?.[1]) throw new UsageError(message);
    const meant = (await import('../call/closest-name.ts')).closestName(unknown[1], keys.keys());
    throw new UsageError(`${unknown[0]}.${meant ? ` Did you mean --${meant}?` : ''}`);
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
