import { type Command, type Flag, flagName } from './command.ts';

const WIDTH = 110;
const INDENT = 32;

export function flagSyntax(key: string, { value, repeats }: Flag): string {
  return `${flagName(key)}${value ? ` ${value}` : ''}${repeats ? '...' : ''}`;
}

/** `program` is how the command is typed, such as `toolwright serve`. */
export function commandHelp(program: string, command: Command): string {
  const groups = Object.entries(command.flags).map(([heading, flags]) =>
    section(
      heading,
      Object.entries(flags).map(([key, flag]) => row(flagSyntax(key, flag), flag.description)),
    ),
  );
  const examples = command.examples.map((example) => `  ${program} ${example}`.trimEnd());
  return [`Usage: ${program} ${command.usage}`, command.summary, ...groups, section('Examples', examples)].join('\n\n');
}

export function programHelp(commands: Record<string, Command>): string {
  const all = Object.entries(commands);
  return [
    'Usage: toolwright COMMAND [options]',
    'Turns an OpenAPI document into MCP tools. DOCUMENT is a file, a folder, a zip, a URL or - for stdin.',
    section(
      'Commands',
      all.map(([name, { usage, summary }]) => row(`${name} ${usage}`, summary)),
    ),
    section(
      'Examples',
      all.map(([name, { examples }]) => `  toolwright ${name} ${examples[0]}`.trimEnd()),
    ),
    'Run `toolwright COMMAND --help` for its options. Exit codes: 0 done, 1 failed, 2 called wrongly.',
  ].join('\n\n');
}

function section(heading: string, lines: string[]): string {
  return `${heading}:\n${lines.join('\n')}`;
}

function row(term: string, description: string): string {
  const margin = `\n${' '.repeat(INDENT)}`;
  const lines = description.match(new RegExp(`\\S.{0,${WIDTH - INDENT - 1}}(?=\\s|$)`, 'g')) ?? [];
  const head = `  ${term}  `;
  return (head.length > INDENT ? head.trimEnd() + margin : head.padEnd(INDENT)) + lines.join(margin);
}
