const plain = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function formatNumber(value: number): string {
  return plain.format(value);
}

/** `4.21k`, `343k`, `1.2M`. */
export function formatCompact(value: number): string {
  return compact.format(value).replace('K', 'k');
}

export function formatBytes(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : formatCompact(bytes).replace(/[kM]/, ' $&B');
}
