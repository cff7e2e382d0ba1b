/** What a config's variables expanded to, with what to show in its place, longest first. It is most often empty. */
let replacements: [value: string, shown: string][] = [];

/** Keeps a text out of this process's logs and messages from now on. */
export function hide(value: string, shown: string): void {
  replacements = [...new Map([...replacements, [value, shown]])].sort(([a], [b]) => b.length - a.length);
}

export function hidesAnything(): boolean {
  return replacements.length > 0;
}

export function conceal(text: string): string {
  return replacements.reduce((rest, [value, shown]) => rest.replaceAll(value, () => shown), text);
}
