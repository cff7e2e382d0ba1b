// A file's base64 is too long to read or to edit, so the page shows a short label in its place.

import { isObject, mapValues } from '../../../../lib/base/json.ts';
import { asFile } from '../../../../lib/call/arguments/file-argument.ts';
import { formatBytes } from '../../ui/numbers.ts';

/** Something this short, with no file name, may be ordinary data that has a field called `base64`. */
const SHORT_DATA = 200;

export function decodedSize(base64: string): string {
  const padding = base64.slice(-2).split('=').length - 1;
  return formatBytes(Math.floor((base64.length - padding) * 0.75));
}

function changeData(value: unknown, change: (base64: string, filename?: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => changeData(item, change));
  if (!isObject(value)) return value;
  const fields = mapValues(value, (field) => changeData(field, change));
  const { base64 } = value;
  return typeof base64 === 'string' ? { ...fields, base64: change(base64, asFile(value)?.filename) } : fields;
}

/** `hidden` has the base64 that each label stands for. */
export function hideFileData(value: unknown): { shown: unknown; hidden: Map<string, string> } {
  const hidden = new Map<string, string>();
  const shown = changeData(value, (base64, filename) => {
    if (!filename && base64.length <= SHORT_DATA) return base64;
    const label = `(file ${hidden.size + 1}, ${decodedSize(base64)})`;
    hidden.set(label, base64);
    return label;
  });
  return { shown, hidden };
}

export function restoreFileData(shown: unknown, hidden: ReadonlyMap<string, string>): unknown {
  return changeData(shown, (label) => hidden.get(label) ?? label);
}
