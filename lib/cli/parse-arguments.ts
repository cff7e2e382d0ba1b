import { Help, type HelpConfiguration, Option, Command as Parser } from 'commander';
import { UsageError } from '../base/errors.ts';
import { type Command, flagName, flagSyntax, type Invocation } from './command.ts';

const LAYOUT: HelpConfiguration = {
  helpWidth: 110,
  padWidth: () => 28,
  // A long flag gets a line of its own, so that the descriptions stay in one column.
  formatItem(term, width, description, help) {
    const item = (label: string) => Help.prototype.formatItem.call(help, label, width, description, help);
    return term.length > width ? `  ${term}\n${item('')}` : item(term);
  },
};

/** Given `args`, it knows only the flags that they may name, since each costs every start some time. */
function parserOf({ flags }: Command, args?: string[]): Parser {
  const parser = new Parser().helpOption(false);
  for (const [heading, group] of Object.entries(flags)) {
    parser.optionsGroup(`${heading}:`);
    for (const [key, flag] of Object.entries(group)) {
      const name = flagName(key).slice(2);
      if (args?.every((word) => !word.includes(name))) continue;
      const option = new Option(`--${name}${flag.value ? ' <value>' : ''}`, flag.description);
      // Once the option is made, only help reads its `flags`.
      option.flags = flagSyntax(key, flag);
      parser.addOption(flag.repeats ? option.argParser((text, earlier: string[] = []) => [...earlier, text]) : option);
      if (!flag.value) parser.addOption(new Option(`--no-${name}`).hideHelp());
    }
  }
  return parser;
}

/** A switch is `--name` or `--no-name`, and also takes `true` or `false`. */
export async function parseArguments(command: Command, args: string[]): Promise<Invocation> {
  const parser = parserOf(command, args);
  const options = new Map(parser.options.map((option) => [option.long ?? '', option]));
  const [spelledOut, rest] = [[] as string[], [...args]];
  while (rest.length > 0 && rest[0] !== '--') {
    const word = rest.shift() as string;
    const [name = '', inline] = word.split(/=(.*)/s);
    const [option, value] = [options.get(name), inline ?? rest[0]];
    // Commander would take the next flag for a value that was forgotten.
    if (option?.required && inline === undefined && /^-./.test(value ?? '--')) {
      throw new UsageError(`${name} needs a value. Write one that starts with a dash as ${name}=-VALUE.`);
    }
    if (option?.isBoolean() && (value === 'true' || value === 'false')) {
      spelledOut.push(value === 'true' ? name : name.replace('--', '--no-'));
      if (inline === undefined) rest.shift();
    } else spelledOut.push(word);
  }
  const { operands, unknown } = parser.parseOptions([...spelledOut, ...rest]);
  const [typed] = unknown[0]?.split('=') ?? [];
  if (!typed) return { positionals: operands, flags: parser.opts() };
  const allowed = options.get(typed)?.negate ? 'no value' : 'no value but true or false';
  if (options.has(typed)) throw new UsageError(`${typed} is a switch, which takes ${allowed}.`);
  const names = Object.values(command.flags).flatMap(Object.keys).map(flagName);
  const meant = (await import('../base/closest-name.ts')).closestName(typed, names);
  throw new UsageError(`Unknown option '${typed}'.${meant ? ` Did you mean ${meant}?` : ''}`);
}

function helpOf(parser: Parser, program: string, examples: string[]): string {
  const lines = examples.map((example) => `  ${program} ${example}`.trimEnd());
  return [parser.name(program).configureHelp(LAYOUT).helpInformation(), 'Examples:', ...lines].join('\n');
}

/** `program` is how the command is typed, such as `toolwright serve`. */
export function commandHelp(program: string, command: Command): string {
  return helpOf(parserOf(command).usage(command.usage).description(command.summary), program, command.examples);
}

export function programHelp(commands: Record<string, Command>): string {
  const parser = new Parser().helpOption(false).helpCommand(false).usage('COMMAND [options]');
  parser.description(`Turns an OpenAPI document into MCP tools. DOCUMENT is a file, a folder, a zip, a URL or - for stdin.
Run \`toolwright COMMAND --help\` for its options. Exit codes: 0 done, 1 failed, 2 called wrongly.`);
  for (const [name, { summary }] of Object.entries(commands)) parser.command(name).description(summary);
  const examples = Object.entries(commands).map(([name, { examples }]) => `${name} ${examples[0]}`);
  return helpOf(parser, 'toolwright', examples);
}
