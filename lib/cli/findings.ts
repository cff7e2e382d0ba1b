import type { Diagnostic } from '../document/document.ts';
import { printable } from './run-command.ts';

const MAX_LINES = 10;

function describeFinding({ severity, code, operation, message }: Diagnostic): string {
  return `${severity} ${code}: ${operation ? `${operation}: ` : ''}${message}`;
}

/** The first few go to stderr; `check` has them all. */
export function reportFindings(findings: Diagnostic[]): void {
  const lines = findings.slice(0, MAX_LINES).map(describeFinding);
  if (findings.length > MAX_LINES) lines.push(`... and ${findings.length - MAX_LINES} more: run \`toolwright check\`.`);
  if (lines.length > 0) process.stderr.write(`${printable(lines.join('\n'))}\n`);
}
