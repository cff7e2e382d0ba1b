import type { Json } from '../../base/json.ts';
import { type Diagnostic, DocumentError } from '../document.ts';
import { foreignTextError } from '../foreign-formats.ts';
import type { Source } from './listener.ts';
import { sourceOf } from './source.ts';
import { type BuildOptions, ValueBuilder } from './value-builder.ts';

/** YAML would accept some broken JSON and read it wrongly, so what starts as JSON is held to it. */
const STARTS_AS_JSON = /^\s*(?:\/[/*]|(?:\[\s*)?\{\s*["“/])/;

export async function readValue(
  text: string,
  options: BuildOptions,
): Promise<{ value: Json; diagnostics: Diagnostic[]; source: Source }> {
  const source = sourceOf(text);
  const refusal = foreignTextError(source.body) ?? binaryError(source.body);
  if (refusal) throw refusal;
  const builder = new ValueBuilder(source, options);
  if (STARTS_AS_JSON.test(source.body)) (await import('./json.ts')).readJson(source, builder);
  else await (await import('./yaml.ts')).readYaml(source, builder);
  return { value: builder.value, diagnostics: builder.diagnostics, source };
}

function binaryError(body: string): DocumentError | undefined {
  if (!body.includes('\0')) return undefined;
  const message = 'The file holds NUL bytes: it is binary, or UTF-16 without a byte-order mark. Save it as UTF-8.';
  return new DocumentError('encoding', message);
}
