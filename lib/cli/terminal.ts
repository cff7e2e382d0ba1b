import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { once } from '../base/once.ts';
import { printable } from './run-command.ts';

export type Terminal = ReturnType<typeof openTerminal>;

/** Questions on stderr, and their answers from the keyboard or a pipe, a line each. */
export function openTerminal() {
  const isInteractive = Boolean(process.stdin.isTTY);
  const typedAhead: string[] = [];
  let waiting: ((line: string | undefined) => void) | undefined;
  let [echoes, isOpen, hasEnded] = [false, false, false];

  function answer(line: string | undefined): void {
    const taker = waiting;
    if (taker && !echoes && reader().getPrompt()) process.stderr.write('\n');
    [waiting, echoes] = [undefined, false];
    if (taker) taker(line);
    else if (line !== undefined) typedAhead.push(line);
  }

  // Once it is open, nothing typed is shown but at a visible prompt: a secret may be pasted before its own appears.
  const reader = once(() => {
    const output = new Writable({
      write(chunk, _, done) {
        if (echoes) process.stderr.write(chunk);
        done();
      },
    });
    const lines = createInterface({
      input: process.stdin,
      output: Object.assign(output, { columns: process.stderr.columns }),
      terminal: isInteractive,
      historySize: 0,
    });
    isOpen = true;
    lines.on('line', answer).on('close', () => {
      [hasEnded, echoes] = [true, false];
      answer(undefined);
    });
    // While it reads keys, Ctrl+C is only another key.
    return lines.on('SIGINT', () => {
      process.stdin.setRawMode(false);
      process.stderr.write('\n');
      process.kill(process.pid, 'SIGINT');
    });
  });

  return {
    isInteractive,
    say: (text: string) => void process.stderr.write(`${printable(text)}\n`),
    /** Undefined at the end of the input. It takes the place of a question that is still open. */
    read(prompt: string, { isSecret = false } = {}): Promise<string | undefined> {
      const lines = reader();
      const line = new Promise<string | undefined>((resolve) => {
        waiting = resolve;
      });
      const isReady = typedAhead.length > 0 || hasEnded;
      echoes = isInteractive && !isSecret && !isReady;
      lines.setPrompt(printable(prompt));
      if (echoes) lines.prompt();
      else process.stderr.write(printable(prompt));
      if (isReady) answer(typedAhead.shift());
      return line;
    },
    /** Forgets what was typed or pasted before now. A pipe's lines are all meant, so they stay. */
    dropTypedAhead() {
      if (isInteractive) typedAhead.length = 0;
    },
    close() {
      waiting = undefined;
      if (!isOpen) return;
      reader().close();
      // A pipe that nobody closes would keep the process alive.
      if (!isInteractive) process.stdin.destroy();
    },
  };
}
