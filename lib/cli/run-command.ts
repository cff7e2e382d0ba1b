import { messageOf, UsageError } from '../base/errors.ts';
import { firstLines } from '../base/wording.ts';
import type { Diagnostic } from '../document/document.ts';
import { conceal } from '../network/conceal.ts';
import { VERSION } from '../settings/version.ts';
import type { Command } from './command.ts';

/** Runs a command as this process's job: its help, its errors and its exit code. */
export async function runCommand(program: string, command: Command, args: string[]): Promise<void> {
  try {
    // Loaded here, so that an exported server that starts without arguments does not pay for it.
    const { commandHelp, parseArguments } = await import('./parse-arguments.ts');
    if (args.includes('--help') || args.includes('-h')) print(commandHelp(program, command));
    else if (args.includes('--version')) print(VERSION);
    else process.exitCode = await command.run(await parseArguments(command, args));
  } catch (error) {
    fail(program, error);
  }
}

export function fail(program: string, error: unknown): void {
  const misused = error instanceof UsageError;
  const advice = misused ? `\nSee \`${program} --help\`.` : '';
  process.stderr.write(`${printable(messageOf(error))}${advice}\n`, () => process.exit(misused ? 2 : 1));
}

/** A reader that stops early, such as `head`, is no error. */
export function print(text: string): void {
  process.stdout.once('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') fail('toolwright', error);
  });
  process.stdout.write(`${text}\n`);
}

/** A document's words must not drive the terminal, and a config's variables may hold secrets. */
export function printable(text: string): string {
  return conceal(text).replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}

const MAX_LINES = 10;

function describeFinding({ severity, code, operation, message, at }: Diagnostic): string {
  const place = at ? `${at.file}, line ${at.line}: ` : '';
  return `${severity} ${code}: ${place}${operation ? `${operation}: ` : ''}${message}`;
}

/** The first few go to stderr; `check` has them all. */
export function reportFindings(findings: Diagnostic[]): void {
  const lines = firstLines(findings.map(describeFinding), MAX_LINES, ': run `toolwright check`.');
  if (lines.length > 0) process.stderr.write(`${printable(lines.join('\n'))}\n`);
}
