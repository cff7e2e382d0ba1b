import { figureOf, type Results, US } from './measure.ts';

export type Target = { atMost: number } | { atLeast: number };

function shown(value: number): string {
  if (Number.isNaN(value)) return 'n/a';
  return value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

function verdict(value: number, target: Target | undefined): string {
  if (!target || Number.isNaN(value)) return '';
  if ('atMost' in target) return ` (at most ${shown(target.atMost)}: ${value <= target.atMost ? 'met' : 'MISSED'})`;
  return ` (at least ${shown(target.atLeast)}: ${value >= target.atLeast ? 'met' : 'MISSED'})`;
}

function printRow(label: string, text: string): void {
  console.log(`${label.padEnd(54)} ${text}`);
}

export function report(label: string, value: number | undefined, unit: string, target?: Target): void {
  printRow(label, `${shown(value ?? Number.NaN)} ${unit}${verdict(value ?? Number.NaN, target)}`);
}

/** Our figure over the best peer's, and then everyone's. Less is better unless the target is `atLeast`. */
export function compare(label: string, results: Results, figure: string, target?: Target): void {
  const finished = Object.keys(results).filter((name) => name === US || !(results[name] instanceof Error));
  const peers = finished.filter((name) => name !== US).map((name) => figureOf(results, name, figure));
  const best = target && 'atLeast' in target ? Math.max(...peers) : Math.min(...peers);
  const ratio = peers.length > 0 ? figureOf(results, US, figure) / best : Number.NaN;
  printRow(`${label}, ${figure}`, `${shown(ratio)} x${verdict(ratio, target)}`);
  list(results, figure);
}

export function list(results: Results, figure: string): void {
  const figures = Object.entries(results).map(([name, result]) =>
    result instanceof Error
      ? `${name} failed: ${result.message.replace(/\s+/g, ' ').slice(0, 120)}`
      : `${name} ${shown(result[figure] ?? Number.NaN)}`,
  );
  console.log(`    ${figure}: ${figures.join(', ')}`);
}
