import * as z from 'zod';
import { isLongDecimal, parseExact } from '../../base/exact-json.ts';
import type { ToolResult } from '../../call/outcome.ts';
import { valueResult } from '../../call/result.ts';
import { errorResult, textBlock, withArguments } from '../meta-arguments.ts';
import type { Scope } from '../scope.ts';
import { createHost } from './host.ts';
import { type CodeRunner, LIMITS, OUT_OF_CPU } from './protocol.ts';
import { supervise } from './supervise.ts';

const NO_VALUE = 'The script returned nothing. Use `return` to get a value.';
const input = z.strictObject({ code: z.string().max(LIMITS.codeChars) });

interface CodeOptions {
  runCode?: CodeRunner;
  maxChars: number;
}

export function callCodeMode(args: unknown, scope: Scope, { runCode, maxChars }: CodeOptions): Promise<ToolResult> {
  return withArguments(input, args, async ({ code }) => {
    if (!runCode) return errorResult('This server has no code runner. Pass runCode, or choose another disclosure.');
    const host = createHost(scope);
    const { end, logs } = await supervise(runCode, code, host.answer, scope.signal);
    const { calls, notes } = host.close();
    const made = calls.length > 0 ? `Calls already made:\n${calls.join('\n')}` : 'No call was made.';
    const remarks = [...section('Notes', notes), ...section('Logs', logs)];
    if (end.type === 'failed') return errorResult([failureText(end, code), made, ...remarks].join('\n\n'));
    // A model that sees nothing would run the script, and its writes, again.
    if (end.json === undefined) return { content: [textBlock([NO_VALUE, made, ...remarks].join('\n\n'))] };
    const result = valueResult(parseExact(end.json, isLongDecimal), maxChars);
    // Some clients show only structuredContent when there is one, which would hide the notes and logs.
    return remarks.length > 0 ? { content: [...result.content, ...remarks.map(textBlock)] } : result;
  });
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`${title}:\n${lines.join('\n')}`] : [];
}

function failureText({ message, line }: { message: string; line?: number }, code: string): string {
  const source = line && code.split('\n')[line - 1]?.trim().slice(0, 200);
  // When it is interrupted, QuickJS knows only the last line that it noted.
  const where = `${message === OUT_OF_CPU ? 'at or after' : 'at'} line ${line} (${source})`;
  return `The script failed${source ? ` ${where}` : ''}: ${message}`;
}
