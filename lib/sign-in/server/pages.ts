import { html } from 'hono/html';
import { providerOrigins } from '../../call/auth/oauth-discovery.ts';
import type { OAuthProvider } from '../../call/outcome.ts';
import { hosts, input, keyInputs, page, quoted, row } from '../page.ts';
import { type Client, isOnThisComputer } from './clients.ts';
import { GRANT_DAYS } from './grants.ts';
import { type Api, type Ask, asksOf, endpointUrl, isVouched, type Resource } from './resource.ts';

export interface ConsentView {
  client: Pick<Client, 'name' | 'publisher'>;
  redirectUri: string;
  /** The sealed request, which the form sends back. */
  ticket: string;
  providers: Map<Ask, OAuthProvider>;
  /** What was wrong with the last answer. */
  problem?: string;
}

export function errorPage({ url }: Resource, message: string) {
  const content = html`<section><h1>You are not signed in</h1><p class="bad" role="alert">${message}</p>
<p class="muted">To try again, connect to this server from your app.</p></section>`;
  return page('Not signed in', new URL(url).host, content);
}

function aboutClient({ name, publisher }: ConsentView['client'], redirect: URL) {
  const place = redirect.protocol.startsWith('http') ? redirect.host : `${redirect.protocol}//${redirect.host}`;
  const where = isOnThisComputer(redirect) && html`<small>A program on this computer</small>`;
  return html`<dl>${row('App', name ? html`${quoted(name)}<small>The name that it gave itself</small>` : 'It gave no name')}
${publisher && row('Described at', html`<b>${publisher}</b>`)}${row('Access goes to', html`<b>${place}</b>${where}`)}</dl>`;
}

function inputsFor({ scheme, name, method }: Ask, isOnlyOne: boolean) {
  if (method === 'browser') return '';
  if (method === 'key') return keyInputs(scheme, name, isOnlyOne);
  const note = 'It is traded for a token, and not kept.';
  return html`${input('User name', `${name}-user`, { isSecret: false, isRequired: true })}${input('Password', name, { isRequired: true, note })}`;
}

function aboutApi(api: Api, { providers }: ConsentView) {
  const asks = asksOf(api);
  const vouched = asks.filter(isVouched);
  const [usual, others] = [asks.filter((ask) => !ask.isAlternative), asks.filter((ask) => ask.isAlternative)];
  const scopes = [...new Set(vouched.flatMap((ask) => ask.scopes))];
  const ownProviders = vouched.flatMap((ask) => providers.get(ask) ?? []);
  const signInAt = ownProviders.map(({ startUrl, tokenUrl }) => new URL(startUrl ?? tokenUrl).origin);
  // A provider's metadata may send the code and the tokens to other hosts than the one that the person sees.
  const further = ownProviders.flatMap(providerOrigins).filter((origin) => !signInAt.includes(origin));
  const receivers = [...asks.flatMap((ask) => ask.origins), ...further];
  return html`<section><dl>${row('API', quoted(api.title))}
${vouched.length > 0 && row('You sign in at', hosts(signInAt))}
${scopes.length > 0 && row('Scopes', html`<code><bdi>${scopes.join(' ')}</bdi></code>`)}
${asks.length > 0 ? row('Credential goes to', hosts(receivers)) : row('Credential', 'None is needed')}</dl>
${usual.length > 1 && usual.length > vouched.length && html`<p class="muted">Some tools need each of these. Leave out a key that you do not have.</p>`}
${usual.map((ask) => inputsFor(ask, asks.length === 1))}
${others.length > 0 && html`<details><summary>Use another kind of credential</summary>${others.map((ask) => inputsFor(ask, false))}</details>`}
</section>`;
}

export function consentPage({ url, apis, notice, password }: Resource, view: ConsentView) {
  const redirect = new URL(view.redirectUri);
  const leadsOn = apis.flatMap(asksOf).some(({ method }) => method === 'browser');
  const note = 'Whoever runs this server has it. It is not your own password.';
  const content = html`<form method="post" action="${endpointUrl(url, 'authorize')}"><input type="hidden" name="ticket" value="${view.ticket}">
<section><h1>Let this app act as you?</h1>
${view.problem && html`<p class="bad" role="alert">${view.problem}</p>`}
${notice && html`<p class="warn">${notice}</p>`}${aboutClient(view.client, redirect)}</section>
${apis.map((api) => aboutApi(api, view))}
${password && html`<section>${input('Team password', 'password', { isRequired: true, note })}</section>`}
<section><p class="warn">Allow this only if you have just connected from this app yourself.
Any ${isOnThisComputer(redirect) ? 'program on this computer' : 'site'} can use its name.</p>
<div class="actions"><button class="primary" name="answer" value="allow">${leadsOn ? 'Allow and sign in' : 'Allow'}</button>
<button name="answer" value="deny" formnovalidate>Cancel</button></div>
<small>The app can use this server's tools for up to ${GRANT_DAYS} days. This server keeps your credential, encrypted, and the app never sees it.</small>
</section></form>`;
  return page('Allow access', new URL(url).host, content);
}
