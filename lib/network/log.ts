import type { ServerOptions } from '../settings/config.ts';
import { conceal } from './conceal.ts';

type Level = NonNullable<ServerOptions['logLevel']>;
export type Log = Record<Level, (message: string, fields?: Record<string, unknown>) => void>;

const LEVELS: Level[] = ['debug', 'info', 'warn', 'error'];
const FLUSH_MS = 20;
/** An MCP client need not read stderr: past this backlog, lines are dropped so that memory stays flat. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

/** JSON lines on stderr, written in batches so that a busy server spends no system call on each. */
export function createLog(threshold: Level = 'info'): Log {
  let batch = '';
  const flush = () => {
    if (batch && process.stderr.writableLength < MAX_BACKLOG_BYTES) process.stderr.write(batch);
    batch = '';
  };
  process.on('exit', flush);
  // Losing the log's reader is no reason to stop serving.
  process.stderr.on('error', () => {});

  const writer = (level: Level): Log[Level] => {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(threshold)) return () => {};
    return (message, fields) => {
      if (!batch) setTimeout(flush, FLUSH_MS).unref();
      batch += `${conceal(JSON.stringify({ time: timestamp(), level, message, ...fields }))}\n`;
    };
  };
  return { debug: writer('debug'), info: writer('info'), warn: writer('warn'), error: writer('error') };
}

let last = { at: 0, text: '' };

/** A busy server logs many lines in one millisecond, and formatting a date costs more than the rest of a line. */
function timestamp(): string {
  const at = Date.now();
  if (at !== last.at) last = { at, text: new Date(at).toISOString() };
  return last.text;
}
