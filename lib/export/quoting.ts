import { stringify } from 'yaml';
import { oneLine } from '../base/wording.ts';

export { shellWord } from '../base/wording.ts';

/** Text from documents and settings passes through here on its way into another language. */

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Reads the same under YAML 1.1 and 1.2, where `no` and `1_000` differ. */
export function yamlText(value: unknown): string {
  return stringify(value, {
    compat: 'yaml-1.1',
    lineWidth: 0,
    aliasDuplicateObjects: false,
    blockQuote: false,
    doubleQuotedMinMultiLineLength: Number.POSITIVE_INFINITY,
  });
}

export function markdownText(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>&|#~$!]/g, '\\$&');
}
