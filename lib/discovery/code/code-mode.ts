import * as z from 'zod';
import type { ToolResult } from '../../call/outcome.ts';
import { valueResult } from '../../call/result.ts';
import { errorResult, withArguments } from '../meta-arguments.ts';
import type { Scope } from '../scope.ts';
import { createHost } from './host.ts';
import { type CodeRunner, LIMITS } from './protocol.ts';
import { supervise } from './supervise.ts';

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
    const calls = host.close();
    const logText = logs.length > 0 ? [`Logs:\n${logs.join('\n')}`] : [];
    if (end.type === 'failed') {
      const source = end.line ? code.split('\n')[end.line - 1]?.trim().slice(0, 200) : undefined;
      const failure = `The script failed${source ? ` at line ${end.line} (${source})` : ''}: ${end.message}`;
      const made = calls.length > 0 ? `Calls already made:\n${calls.join('\n')}` : 'No call was made.';
      return errorResult([failure, made, ...logText].join('\n\n'));
    }
    const result: ToolResult =
      end.json === undefined
        ? { content: [{ type: 'text', text: 'The script returned nothing. Use `return` to get a value.' }] }
        : valueResult(JSON.parse(end.json), maxChars);
    if (logText.length === 0) return result;
    // Some clients show only structuredContent when there is one, which would hide the logs.
    return { content: [...result.content, ...logText.map((text) => ({ type: 'text' as const, text }))] };
  });
}
