/** Signing in from an MCP client, by URL elicitation: a page on this machine takes the place of the terminal. */
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { html } from 'hono/html';
import { messageOf } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { heldCredentials, isStored, lacksCredential } from '../../call/auth/requirements.ts';
import { signInNeeds } from '../../call/auth/sign-in-needs.ts';
import type { CredentialLookup, Outcome } from '../../call/outcome.ts';
import type { Tool } from '../../mapping/catalog.ts';
import type { Caller, SignInOffer } from '../../mcp/gateway.ts';
import { conceal } from '../../network/conceal.ts';
import { input, keyInputs, typedKey } from '../page.ts';
import { closeServer, listenOn, portOfServer } from './callback-server.ts';
import type { Destination, Dialog } from './dialog.ts';
import { type LoginSource, openLogins, titleOf } from './logins.ts';
import { endPage, type Page, sendPage, stepPage } from './pages.ts';
import { signIn } from './sign-in.ts';
import { loginAdvice, type SourceOf } from './stored-logins.ts';

const OPEN_FOR_MS = 10 * 60_000;
const MAX_FORM_BYTES = 64 * 1024;

const openOffers = new WeakMap<LoginSource, Promise<SignInOffer>>();

/** The schemes whose stored sign-in has failed, none if a credential is missing, and undefined if no sign-in would help. */
function failedSchemes(source: LoginSource, lookup: CredentialLookup | undefined, tool: Tool, outcome: Outcome) {
  if (outcome.kind === 'response' && lacksCredential(tool, lookup)) return [];
  const hasFailed =
    outcome.kind === 'response' ? outcome.status === 401 : outcome.message.includes(conceal(loginAdvice(source)));
  const stored = hasFailed ? heldCredentials(tool, lookup).filter(isStored) : [];
  return stored.length > 0 ? stored.map(({ scheme }) => scheme.name) : undefined;
}

/** Calls that fail together share one page. */
export async function offerSignIn(sourceOf: SourceOf, { credentials }: Caller, tool: Tool, outcome: Outcome) {
  const source = sourceOf(tool.catalog);
  const failed = source?.loginCommand && failedSchemes(source, credentials, tool, outcome);
  if (!source || !failed) return undefined;
  if (!openOffers.has(source)) {
    const offer = openPage(source, failed.length > 0 ? failed : undefined);
    const forget = () => openOffers.delete(source);
    openOffers.set(source, offer);
    offer.then(({ finished }) => finished).then(forget, forget);
  }
  // Without a page, the call's note still says how to sign in.
  return openOffers.get(source)?.catch(() => undefined);
}

/** Each question is a form. `current` waits for the next page, and `submit` gives where the browser goes then. */
function pageDialog(stop: AbortController) {
  const events = new EventEmitter().setMaxListeners(0);
  let shown: Page | undefined;
  let [number, notes] = [0, [] as string[]];
  let destination: Destination | undefined;
  let leadsTo: string | undefined;

  function show(next: Page): void {
    shown = next;
    events.emit('shown');
  }

  function showStep(action: string, more: { content?: unknown; problem?: string; href?: string }): void {
    leadsTo = more.href;
    show(stepPage({ number: ++number, destination, notes, action, ...more }));
    notes = [];
  }

  async function askWith(action: string, more: { content?: unknown; problem?: string }): Promise<URLSearchParams> {
    showStep(action, more);
    return (await once(events, 'form', { signal: stop.signal }))[0];
  }

  const dialog: Dialog = {
    isInteractive: true,
    introduce(next) {
      destination = next;
    },
    say: (note) => void notes.push(note),
    async choose(question, options) {
      destination = undefined;
      const radios = options.map(
        (option, at) =>
          html`<label class="option"><input type="radio" name="option" value="${at}" ${at === 0 && 'checked'}>${option}</label>`,
      );
      const form = await askWith('Continue', {
        content: html`<fieldset><legend>${question}</legend>${radios}</fieldset>`,
      });
      const index = Number(form.get('option'));
      return options[index] ? index : 0;
    },
    async ask(fields) {
      const content = fields.map(({ label, isSecret = false, unless }, at) =>
        input(label, `field-${at}`, { isSecret, isRequired: !unless, note: unless && `Leave it empty if ${unless}.` }),
      );
      const form = await askWith('Continue', { content });
      return fields.map((_, at) => form.get(`field-${at}`) ?? '');
    },
    askKey: async (scheme) =>
      typedKey(scheme, 'key', await askWith('Sign in', { content: keyInputs(scheme, 'key', true) })),
    browse: async (href) => showStep(`Continue to ${new URL(href).host}`, { href }),
    async showCode({ userCode, url, completeUrl = url }) {
      const content = html`<p>Your code is <b><code>${userCode}</code></b>. Enter or confirm it on the next page.</p>`;
      showStep(`Continue to ${new URL(completeUrl).host}`, { content, href: completeUrl });
    },
  };

  return {
    dialog,
    show,
    leadsAway: () => leadsTo !== undefined,
    askToRetry: (problem: string) => askWith('Try again', { problem }),
    async current(): Promise<Page> {
      while (!shown) await once(events, 'shown');
      return shown;
    },
    submit(form: URLSearchParams): string | undefined {
      if (form.get('step') !== String(number) || !shown) return undefined;
      if (form.get('answer') !== 'cancel' && leadsTo) return leadsTo;
      shown = undefined;
      if (form.get('answer') === 'cancel') stop.abort(new Error('You cancelled it.'));
      else events.emit('form', form);
      return undefined;
    },
  };
}

async function openPage(source: LoginSource, schemes: string[] | undefined): Promise<SignInOffer> {
  const stop = new AbortController();
  const { signal } = stop;
  const pages = pageDialog(stop);
  // Only the client is told this path, so no other site or user can put their own credential in the person's place.
  const path = `/sign-in/${randomBytes(24).toString('base64url')}`;
  const visits = new EventEmitter();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url !== path) return sendPage(response, endPage('This address leads to no sign-in.'), 404);
    visits.emit('visit');
    if (request.method !== 'POST') return sendPage(response, await pages.current());
    if (!(Number(request.headers['content-length']) <= MAX_FORM_BYTES)) {
      return sendPage(response, endPage('That is too long for a credential. Go back and enter it again.'), 413);
    }
    const location = pages.submit(new URLSearchParams(await text(request))) ?? path;
    response.writeHead(303, { location }).end();
  }

  /** Nothing is asked of the provider until the person has opened the page. */
  async function run(): Promise<void> {
    await once(visits, 'visit', { signal });
    for (;;) {
      try {
        return void (await signIn({ source, schemes, store: openLogins(), dialog: pages.dialog, signal }));
      } catch (error) {
        // A browser that has gone on to the provider would never see another question here.
        if (signal.aborted || pages.leadsAway()) throw error;
        await pages.askToRetry(messageOf(error));
      }
    }
  }

  const server = await listenOn('127.0.0.1', 0, (request, response) =>
    answer(request, response).catch(() => response.destroy()),
  );
  const timer = setTimeout(() => stop.abort(new Error('It took too long. Call the tool again.')), OPEN_FOR_MS);
  const finished = run()
    .then(
      () => undefined,
      (error) => messageOf(signal.reason ?? error),
    )
    .then((failure) => {
      pages.show(endPage(failure));
      clearTimeout(timer);
      // The browser has yet to fetch the last page.
      setTimeout(closeServer, 60_000, server).unref();
      return failure === undefined;
    });
  const origins = new Set(signInNeeds(source.catalog).schemes.flatMap((need) => need.origins));
  return {
    url: `http://127.0.0.1:${portOfServer(server)}${path}`,
    message: conceal(`Sign in to ${titleOf(source)} at ${someOf([...origins])}, on a page on this computer.`),
    finished,
  };
}
