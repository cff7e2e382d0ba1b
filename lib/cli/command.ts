import { UsageError } from '../base/errors.ts';
export interface Flag {
  /** What help shows after the flag, such as `DIR`. A flag without one is a switch. */
  value?: string;
  repeats?: boolean;
  description: string;
}

/** By name in camel case: `serverPath` is typed as `--server-path`. */
export type Flags = Record<string, Flag>;

export interface Invocation {
  positionals: string[];
  /** A switch gives a boolean, a repeating flag a list, and any other a string. */
  flags: Record<string, string | string[] | boolean | undefined>;
}

/** The parser, `--help` and docs/cli.md all read this. */
export interface Command {
  /** What follows the command's name. */
  usage: string;
  summary: string;
  /** By heading. */
  flags: Record<string, Flags>;
  /** What follows the command's name in each. */
  examples: string[];
  /** Gives the exit code. The process ends once nothing is left running. */
  run(invocation: Invocation): Promise<number>;
}

export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function flagSyntax(key: string, { value, repeats }: Flag): string {
  return `${flagName(key)}${value ? ` ${value}` : ''}${repeats ? '...' : ''}`;
}

export function refuseExtra(positionals: string[]): void {
  if (positionals.length > 0) throw new UsageError(`Unexpected argument: ${positionals[0]}`);
}
