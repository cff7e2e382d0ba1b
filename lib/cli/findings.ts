import type { Diagnostic } from '../document/document.ts';
import type { LoadedSource } from '../node/load-source.ts';
import { printable } from './run-command.ts';

const MAX_LINES = 10;

/** The warnings and errors that are known without building any tool's schema. */
export function earlyFindings({ loaded, catalog, roleFindings }: LoadedSource): Diagnostic[] {
  return [...roleFindings, ...loaded.diagnostics, ...catalog.earlyDiagnostics].filter(isProblem);
}

/** With the notes. It builds every tool. */
export function allFindings({ loaded, catalog, roleFindings }: LoadedSource): Diagnostic[] {
  return [...roleFindings, ...loaded.diagnostics, ...catalog.diagnostics()];
}

export function isProblem({ severity }: Diagnostic): boolean {
  return severity !== 'info';
}

function describeFinding({ severity, code, operation, message }: Diagnostic): string {
  return `${severity} ${code}: ${operation ? `${operation}: ` : ''}${message}`;
}

/** The first few go to stderr; `check` has them all. */
export function reportFindings(findings: Diagnostic[]): void {
  const lines = findings.slice(0, MAX_LINES).map(describeFinding);
  if (findings.length > MAX_LINES) lines.push(`... and ${findings.length - MAX_LINES} more: run \`toolwright check\`.`);
  if (lines.length > 0) process.stderr.write(`${printable(lines.join('\n'))}\n`);
}
