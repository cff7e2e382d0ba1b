import * as z from 'zod';
import { type JsonObject, listOf, objectOf, textOf } from '../../../lib/base/json.ts';
import { DocumentError } from '../../../lib/document/document.ts';
import { parseText } from '../../../lib/document/parse.ts';
import { yamlText } from '../../../lib/export/quoting.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { resolveSettings } from '../../../lib/settings/resolve.ts';
import {
  parseSettings,
  refuseLongDecimal,
  type Settings,
  SettingsError,
  settingsSchema,
} from '../../../lib/settings/schema.ts';
import { withOperation, withoutBlanks } from '../settings/changes.ts';
import type { Field, Typed, Verdict } from '../state/typed.ts';
import { mergeEdits } from './merge-edits.ts';
import { session } from './session.ts';
import { takenName } from './taken-name.ts';

export type SettingName = keyof Settings;

export interface SettingField {
  name: SettingName;
  description: string;
  /** `lines` holds one entry a line. */
  kind: 'choice' | 'text' | 'number' | 'lines' | 'yaml';
  choices: string[];
  /** What applies while it is not set. */
  fallback: string;
  /** Empty while it is not set. */
  text: string;
}

const SCHEMAS = objectOf((z.toJSONSchema(settingsSchema) as JsonObject).properties);
/** Their values are text even when they look like numbers: `X-Version: 1.10`. */
const TEXT_SETTINGS = ['headers', 'serverVariables', 'namespace'];
const KINDS: Record<string, SettingField['kind']> = {
  boolean: 'choice',
  string: 'text',
  number: 'number',
  integer: 'number',
  array: 'lines',
};

function kindOf(name: string): SettingField['kind'] {
  const schema = objectOf(SCHEMAS[name]);
  return schema.enum ? 'choice' : (KINDS[String(schema.type)] ?? 'yaml');
}

/** The form comes from the schema, so a new setting needs no code here. */
export function settingFields(settings: Settings): SettingField[] {
  const defaults = resolveSettings({ preset: settings.preset, client: settings.client });
  return (Object.keys(SCHEMAS) as SettingName[]).map((name) => {
    const schema = objectOf(SCHEMAS[name]);
    const [value, fallback] = [
      settings[name],
      name === 'preset' || name === 'client' ? resolveSettings()[name] : defaults[name],
    ];
    return {
      name,
      description: textOf(schema.description) ?? '',
      kind: kindOf(name),
      choices: schema.type === 'boolean' ? ['true', 'false'] : listOf(schema.enum).map(String),
      fallback: fallback === undefined || typeof fallback === 'object' ? '' : String(fallback),
      text: Array.isArray(value)
        ? value.join('\n')
        : typeof value === 'object'
          ? settingsYaml(value)
          : String(value ?? ''),
    };
  });
}

export function settingsYaml(settings: object): string {
  return Object.keys(settings).length === 0 ? '' : yamlText(settings).trimEnd();
}

export type Checked = { settings: Settings } | { problem: string };

/** Validates settings before the page takes them: they are stored and shared, and must hold no credential. */
async function checked(read: () => unknown): Promise<Checked> {
  try {
    const settings = parseSettings(await read());
    // A preset that would refuse the document, or an entry that matches nothing, is accepted in order to show why.
    previewCatalog(session().source.document, { ...settings, unsupported: 'skip' });
    const problem = takenName(settings);
    return problem ? { problem } : { settings };
  } catch (error) {
    if (error instanceof SettingsError || error instanceof DocumentError) return { problem: error.message };
    throw error;
  }
}

export function checkSettings(settings: Settings): Promise<Checked> {
  return checked(() => settings);
}

/** The settings with typed text in them. `base` becomes what the text alone says. */
export async function readTyped(settings: Settings, { field, text, base }: Typed): Promise<Verdict> {
  let alone = base;
  const joined = await checked(async () => {
    alone = withoutBlanks(parseSettings(await withText(base, field, text)));
    return mergeEdits(base, alone, settings);
  });
  return 'problem' in joined ? joined : { settings: withoutBlanks(joined.settings), base: alone };
}

export function readSetting(settings: Settings, name: SettingName, text: string): Promise<Checked> {
  return checked(() => withText(settings, { kind: 'setting', name }, text));
}

async function withText(settings: Settings, field: Field, text: string): Promise<unknown> {
  if (field.kind === 'yaml') return readYaml(text, []);
  const value = text.trim() || undefined;
  if (field.kind === 'operation') return withOperation(settings, field.entry, { [field.name]: value });
  return { ...settings, [field.name]: value && (await settingFrom(field.name, value)) };
}

function settingFrom(name: SettingName, text: string): unknown {
  const kind = kindOf(name);
  if (kind === 'yaml') return readYaml(text, [name]);
  if (kind === 'lines') return text.split(/\s*\n\s*/);
  if (kind === 'number') return Number.isNaN(Number(text)) ? text : Number(text);
  return objectOf(SCHEMAS[name]).type === 'boolean' ? text === 'true' : text;
}

async function readYaml(text: string, within: string[]): Promise<unknown> {
  if (!/^\s*[^\s#]/m.test(text)) return undefined;
  const { value, diagnostics } = await parseText(text, {
    isText(keys, number) {
      const path = [...within, ...keys];
      if (path.includes('fixed')) refuseLongDecimal(path, number);
      return TEXT_SETTINGS.includes(path[0] ?? '');
    },
  });
  // Of two equal keys the first is dropped, and it may be the one that restricts.
  const duplicate = diagnostics.find(({ code }) => code === 'duplicate-key');
  if (duplicate) throw new DocumentError(duplicate.code, duplicate.message);
  return value;
}
