/** The pages that a sign-in shows on this machine. */
import type { ServerResponse } from 'node:http';
import { html } from 'hono/html';
import { hosts, PAGE_HEADERS, page, quoted, row } from '../page.ts';
import type { Destination } from './dialog.ts';

export type Page = ReturnType<typeof page>;

const PLACE = 'On this computer';

export function sendPage(response: ServerResponse, content: Page, status = 200): void {
  const headers = { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store', connection: 'close' };
  response.writeHead(status, { ...PAGE_HEADERS, ...headers }).end(String(content));
}

/** What a message has in backticks is shown as code. */
function prose(text: string) {
  return text.split('`').map((part, at) => (at % 2 ? html`<code>${part}</code>` : html`${part}`));
}

export function endPage(failure?: string): Page {
  const title = failure ? 'This sign-in did not finish' : 'You are signed in';
  const detail = failure && html`<p class="bad" role="alert">${prose(failure)}</p>`;
  return page(
    title,
    PLACE,
    html`<section><h1>${title}</h1>${detail}<p class="muted">You can close this tab.</p></section>`,
  );
}

export interface Step {
  /** Sent back with the form, so that one from an earlier step is not taken for this one's. */
  number: number;
  destination?: Destination;
  problem?: string;
  notes: string[];
  content?: unknown;
  /** The label of the main button. */
  action: string;
}

function about({ title, origins, providerOrigins, scopes }: Destination) {
  return html`<dl>${row('API', quoted(title))}
${providerOrigins.length > 0 && row('You sign in at', hosts(providerOrigins))}
${scopes.length > 0 && row('Scopes', html`<code>${scopes.join(' ')}</code>`)}
${row('Your credential goes to', hosts(origins))}</dl>`;
}

export function stepPage({ number, destination, problem, notes, content, action }: Step): Page {
  const body = html`<form method="post"><input type="hidden" name="step" value="${number}">
<section><h1>Sign in to the API</h1>${problem && html`<p class="bad" role="alert">${prose(problem)}</p>`}
${destination && about(destination)}</section>
<section>${notes.map((note) => html`<p class="muted">${prose(note)}</p>`)}${content}
<div class="actions"><button class="primary" name="answer" value="next">${action}</button>
<button name="answer" value="cancel" formnovalidate>Cancel</button></div>
<small>Your credential is kept on this computer, in a file that only you can read. It is not sent to the model.</small></section></form>`;
  return page('Sign in', PLACE, body);
}
