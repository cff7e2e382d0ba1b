import { UsageError } from '../base/errors.ts';
import { own } from '../base/json.ts';
import { VERSION } from '../settings/version.ts';
import { COMMANDS, loadCommands } from './commands.ts';
import { fail, print, runCommand } from './run-command.ts';

async function main([name, ...args]: string[]): Promise<void> {
  if (name === 'help' && args[0]) return main([args[0], '--help']);
  const load = own(COMMANDS, name ?? '');
  if (load) return runCommand(`toolwright ${name}`, (await load()).command, args);
  if (name === '--version') return print(VERSION);
  if (name === '--help' || name === '-h' || name === 'help') {
    return print((await import('./parse-arguments.ts')).programHelp(await loadCommands()));
  }
  const problem = name === undefined ? 'Name a command' : `There is no command "${name}". Name one first`;
  throw new UsageError(`${problem}: ${Object.keys(COMMANDS).join(', ')}.`);
}

main(process.argv.slice(2)).catch((error) => fail('toolwright', error));
