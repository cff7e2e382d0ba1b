const LIST_LENGTH = 200;

/** Fit for a comment or a label: no line break, control character, bidirectional override or invisible tag character. */
export function oneLine(text: string, maxLength = 200): string {
  const characters = [...text.replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}\u{E0000}-\u{E007F}]+/gu, ' ').trim()];
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join('')}…` : characters.join('');
}

/** `1 tool`, `1,234 tools` */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b, c and 12 more` */
export function someOf(names: readonly string[]): string {
  const shown: string[] = [];
  for (const name of names) {
    if (shown.join(', ').length > LIST_LENGTH) break;
    shown.push(oneLine(name, 130));
  }
  const rest = names.length - shown.length;
  return `${shown.join(', ')}${rest > 0 ? ` and ${rest.toLocaleString('en')} more` : ''}`;
}

/** The first lines, and one that counts the rest: `... and 12 more` and the `ending`. */
export function firstLines(lines: string[], most: number, ending: string): string[] {
  return lines.length > most ? [...lines.slice(0, most), `... and ${lines.length - most} more${ending}`] : lines;
}

/** One word of a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
