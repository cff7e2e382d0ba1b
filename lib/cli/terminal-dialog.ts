import { isUrl } from '../base/url.ts';
import { oneLine } from '../base/wording.ts';
import { credentialFormat, credentialPlace, schemeDescription } from '../call/credential-names.ts';
import type { Dialog, Field } from '../sign-in/local/dialog.ts';
import type { Terminal } from './terminal.ts';

/** The URL has been printed too, so nothing is lost where no browser opens. */
async function openBrowser(url: string): Promise<void> {
  await (await import('open')).default(url).catch(() => {});
}

/** A browser opens only at the press of Enter, so that the person has first seen which hosts get the credential. */
export function terminalDialog(terminal: Terminal, stop: AbortController): Dialog {
  const { say, read, isInteractive } = terminal;

  /** Ctrl+D gives up, and is no empty answer. A pipe may leave out its last lines. */
  async function answerTo(prompt: string, isSecret?: boolean): Promise<string> {
    const line = await read(prompt, { isSecret });
    if (line === undefined && isInteractive) stop.abort(new Error('You cancelled it.'));
    stop.signal.throwIfAborted();
    return line ?? '';
  }

  async function ask(fields: Field[]): Promise<string[]> {
    const answers: string[] = [];
    for (const { label, isSecret, unless } of fields) {
      const notes = isInteractive ? [isSecret && 'hidden', unless && `Enter if ${unless}`].filter(Boolean) : [];
      answers.push(await answerTo(`${label}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}: `, isSecret));
      if (answers[0]?.trim() === '') break;
    }
    return answers;
  }

  /** It does not end by itself: the sign-in stops waiting for it. */
  async function leadTo(url: string, onPasted?: (address: string) => boolean): Promise<void> {
    say(`\n  ${url}\n`);
    if (isInteractive) say('Press Enter to open it in your browser. Waiting for you there; Ctrl+C stops.');
    if (onPasted) say('If the browser is on another machine, paste here the address that it fails to open at the end.');
    // What is pasted holds a code, so it is not shown.
    for (let line = await read('', { isSecret: true }); line !== undefined; line = await read('', { isSecret: true })) {
      if (isUrl(line.trim()) && onPasted?.(line.trim())) return;
      if (line.trim()) say('That is not the address at which this sign-in ends.');
      else if (isInteractive) void openBrowser(url);
    }
  }

  return {
    isInteractive,
    say,
    ask,
    introduce({ title, origins, providerOrigins, scopes }) {
      // The rest of a paste for one API must not become the key of the next.
      terminal.dropTypedAhead();
      const rows = {
        'You sign in at': providerOrigins.join(', '),
        Scopes: oneLine(scopes.join(' '), 4000),
        'Your credential goes to': origins.join(', '),
      };
      say(`Signing in to ${title}`);
      for (const [name, value] of Object.entries(rows)) if (value) say(`  ${name.padEnd(25)}${value}`);
    },
    async choose(question, options) {
      terminal.dropTypedAhead();
      say([question, ...options.map((option, at) => `  ${at + 1}. ${option}`)].join('\n'));
      for (;;) {
        const index = Number((await answerTo('Number (Enter for 1): ')).trim() || 1) - 1;
        if (options[index]) return index;
      }
    },
    async askKey(scheme) {
      const description = schemeDescription(scheme);
      say(`\`${oneLine(scheme.name, 80)}\` is sent ${credentialPlace(scheme)}.`);
      if (description) say(`The document says: ${description}`);
      const key = { label: `Enter ${credentialFormat(scheme)}`, isSecret: true };
      if (scheme.type !== 'http' || scheme.scheme !== 'basic' || !isInteractive) return (await ask([key]))[0]?.trim();
      const password = { label: 'Password', isSecret: true, unless: 'there is none' };
      const [user = '', secret = ''] = await ask([{ label: 'User name' }, password]);
      return user.trim() && `${user.trim()}:${secret}`;
    },
    browse(url, onPasted) {
      say('Open this address to go on:');
      return leadTo(url, onPasted);
    },
    showCode({ userCode, url, completeUrl }) {
      say(`Your code is ${userCode}. Open this address on any device, and ${completeUrl ? 'confirm' : 'enter'} it:`);
      return leadTo(completeUrl ?? url);
    },
  };
}
