import type { Rules } from '../../settings/presets.ts';

/** The text in the characters that every client takes in a name. It may come out empty. */
export function safeName(text: string, underscores: Rules['underscores']): string {
  if (underscores === 'keep') return text.replace(/[^\w-]/gu, '_');
  if (underscores === 'trim') return text.replace(/[^\w-]/gu, '_').replace(/^_+|(?<!_)_+$/g, '');
  if (/^[\w-]*$/.test(text)) return text;
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .split(/[^A-Za-z0-9-]+/)
    .filter((word) => word !== '')
    .join('_');
}

/** As `safeName`, but empty when most letters would go: what is left of a name in another script means nothing. */
export function readableName(text: string, underscores: Rules['underscores']): string {
  const name = safeName(text, underscores);
  if (name === text || underscores !== 'merge') return name;
  const letters = (each: string) => each.replace(/\P{L}/gu, '').length;
  return letters(name) * 2 < letters(text) ? '' : name;
}

/** Drops leading marks, and puts the method before a digit: `-set` gives `set`, and `2fa` gives `post_2fa`. */
export function withLeadingLetter(name: string, method: string): string {
  return name.replace(/^[_-]+/, '').replace(/^(?=\d)/, () => `${safeName(method.toLowerCase(), 'merge')}_`);
}

/** The name of an operation without an operationId. */
export function fallbackName(method: string, path: string, rules: Rules): string {
  const segments = path.split('/').filter((segment) => segment !== '');
  const words =
    rules.missingId === 'verbatim' ? [path] : segments.map((segment) => segment.replace(/^\{(.*)\}$/, '$1'));
  return safeName([method.toLowerCase(), ...words].join('_'), rules.underscores);
}
