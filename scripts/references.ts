import * as z from 'zod';
import { type Command, type Flags, flagSyntax } from '../lib/cli/command.ts';
import { loadCommands } from '../lib/cli/commands.ts';
import { SOURCE_FLAGS } from '../lib/cli/setup.ts';
import { serverOptionsSchema, sourceOptionsSchema } from '../lib/settings/config.ts';
import { PRESET_NAMES } from '../lib/settings/presets.ts';
import { resolveSettings } from '../lib/settings/resolve.ts';
import { type Settings, settingsSchema } from '../lib/settings/schema.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const NOTICE = '<!-- Made by `npm run docs` from the schemas and commands in lib/. Edit those, not this file. -->';

/** The generated pages, by path. */
export async function references(): Promise<Record<string, string>> {
  return { 'docs/cli.md': page(cliPage(await loadCommands())), 'docs/settings.md': page(settingsPage()) };
}

function page(blocks: string[]): string {
  return `${[NOTICE, ...blocks].join('\n\n')}\n`;
}

function cliPage(commands: Record<string, Command>): string[] {
  return [
    '# Command line',
    '`npm run build` writes `dist/toolwright.mjs`, the `toolwright` command; in a checkout, run it as `node dist/toolwright.mjs`. DOCUMENT is [a file, a folder, a zip, a URL or `-` for stdin](documents.md), and `--config FILE` takes its place. Results go to stdout; logs and diagnostics go to stderr.',
    table(
      ['Exit code', 'Meaning'],
      [
        ['0', 'Done.'],
        ['1', 'Failed: a document or config that does not load, an error found by `check`, an error result of `call`.'],
        ['2', 'Called wrongly: an unknown command, flag or tool, or a bad flag value.'],
      ],
    ),
    ...Object.entries(commands).flatMap(([name, command]) => commandSection(name, command)),
    '## Input and settings flags',
    'Every command with a DOCUMENT takes these. A flag beats the config file, which beats the preset, and it applies to every source. A list flag replaces the list in the file; a `NAME=VALUE` flag replaces that name alone. `...` marks a flag that can be repeated. A switch is turned off as `--no-annotations` or `--annotations=false`. A `--fixed` value is read as JSON when it is JSON, so write `--fixed \'zip="10001"\'` for digits that are text.',
    flagTable(Object.assign({}, ...Object.values(SOURCE_FLAGS))),
  ];
}

function commandSection(name: string, { usage, summary, flags, examples }: Command): string[] {
  const own = Object.values(flags).filter((group) => !Object.values(SOURCE_FLAGS).includes(group));
  return [
    `## toolwright ${name}`,
    `\`toolwright ${name} ${usage}\``,
    summary,
    ['```sh', ...examples.map((example) => `toolwright ${name} ${example}`.trimEnd()), '```'].join('\n'),
    ...own.map(flagTable),
  ];
}

function flagTable(flags: Flags): string {
  const rows = Object.entries(flags).map(([key, flag]) => [`\`${flagSyntax(key, flag)}\``, flag.description]);
  return table(['Flag', 'Meaning'], rows);
}

function settingsPage(): string[] {
  const settings = z.toJSONSchema(settingsSchema);
  const source = z.toJSONSchema(sourceOptionsSchema);
  const field = (schema: Schema, key: string) => schema.properties?.[key] as Schema;
  return [
    '# Settings',
    'Settings are every choice about one API. They hold no secret, file path or environment reference, so they are safe to share. The page, the [flags](cli.md#input-and-settings-flags) and `toolwright.yaml` all take the same ones. In the file, a mistyped or repeated key is an error that names its line, and paths are relative to the file.',
    '```yaml\nversion: 1\nsources:\n  - document: openapi.yaml # a file or a URL\n    namespace: pets\n    include: ["GET *", "tag:store"]\n    operations:\n      getPet: { name: get_pet, pinned: true }\nserver:\n  port: 9000\n```',
    '## Settings of a source',
    table(
      ['Key', 'Type', 'Default', 'Meaning'],
      fieldRows(settings).map((row) => row.toSpliced(2, 0, defaultOf(String(row[0]).slice(1, -1) as keyof Settings))),
    ),
    '## Settings of an operation',
    'Each entry of `operations` takes these.',
    fieldTable(field(settings, 'operations').additionalProperties as Schema),
    "## The operator's keys",
    'These exist only in the config file and as flags, never in a link or a hosted endpoint. [Running a server](server.md) explains them. Beside the settings of a source:',
    fieldTable(source),
    'In each entry of `roles`:',
    fieldTable(field(source, 'roles').items as Schema),
    'Under `server`:',
    fieldTable(z.toJSONSchema(serverOptionsSchema)),
  ];
}

function defaultOf(key: keyof Settings): string {
  const [standard, ...others] = PRESET_NAMES.map((preset) => JSON.stringify(resolveSettings({ preset })[key]));
  if (standard === undefined || standard === '[]' || standard === '{}') return '';
  const byPreset = key !== 'preset' && others.some((value) => value !== standard);
  return `\`${standard.replaceAll('"', '')}\`${byPreset ? ', by preset' : ''}`;
}

function fieldTable(schema: Schema): string {
  return table(['Key', 'Type', 'Meaning'], fieldRows(schema));
}

function fieldRows({ properties = {} }: Schema): string[][] {
  return Object.entries(properties as Record<string, Schema>).map(([key, field]) => [
    `\`${key}\``,
    typeOf(field),
    field.description ?? '',
  ]);
}

function typeOf({ type, enum: options, minimum, maximum }: Schema): string {
  if (options) return options.map((option) => `\`${option}\``).join(', ');
  if (maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER) {
    return `${type}, ${minimum === undefined ? 'up' : minimum} to ${maximum}`;
  }
  return { array: 'list', object: 'map', string: 'text' }[String(type)] ?? String(type);
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}
