import { createHash } from 'node:crypto';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Fields } from './schemas.ts';

const OPTIONS = { strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } } as const;
/** Ajv keeps all that it has compiled, so it is replaced after this many bytes of schema. */
const BYTES_PER_INSTANCE = 200_000;

const draft07 = new Ajv(OPTIONS);
const draft2020 = new Ajv2020(OPTIONS);
const compiled = new Set<string>();
let compiler = new Ajv2020({ ...OPTIONS, validateSchema: false, meta: false });
let bytes = 0;

/** Why Ajv refuses the schema under either draft, if it does. Schemas that differ only in prose are checked once. */
export function compileProblem(schema: Fields): string | undefined {
  const structure = JSON.stringify(schema, (key, value) =>
    key === 'description' && typeof value === 'string' ? '' : value,
  );
  const digest = createHash('sha1').update(structure).digest('base64');
  if (compiled.has(digest)) return undefined;
  bytes += structure.length;
  if (bytes > BYTES_PER_INSTANCE) {
    compiler = new Ajv2020(compiler.opts);
    bytes = 0;
  }
  for (const ajv of [draft07, draft2020]) if (!ajv.validateSchema(schema)) return ajv.errorsText().slice(0, 200);
  try {
    compiler.compile(schema);
  } catch (error) {
    return String(error).slice(0, 200);
  }
  compiled.add(digest);
  return undefined;
}
