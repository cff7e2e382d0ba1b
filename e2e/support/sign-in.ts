/** Clients and a browser for a server that signs people in. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { auth, Client, type OAuthClientProvider, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as LegacyHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { type Launch, startCli } from './cli.ts';
import type { Era } from './clients.ts';

/** Nothing listens here: a test reads the redirect and does not follow it. */
export const REDIRECT_URI = 'http://127.0.0.1:49152/done';

/** What a person does with an authorization URL. It gives the URL at which their browser returns to the client. */
export type Visit = (url: URL) => Promise<URL>;

/** It keeps cookies, and follows no redirect. */
export function plainBrowser(send: typeof fetch = fetch) {
  const cookies = new Map<string, string>();
  async function open(url: string | URL, form?: Record<string, string>, headers = {}) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const post = form && { method: 'POST', body: new URLSearchParams(form) };
    const response = await send(url, { ...post, headers: { cookie, ...headers }, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) {
      const [name = '', value] = line.split(/[=;]/, 2);
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    const html = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      html,
      text: html.replace(/<style>.*<\/style>|<[^>]*>/gs, ' ').replace(/\s+/g, ' '),
      location: response.headers.get('location') ?? '',
      ticket: /name="ticket" value="([^"]*)"/.exec(html)?.[1] ?? '',
      action: /action="([^"]*)"/.exec(html)?.[1] ?? '',
    };
  }
  return {
    open,
    /** Opens the consent page, fills in `fields` and allows. */
    async allow(url: string | URL, fields: Record<string, string> = {}) {
      const { ticket, action, text } = await open(url);
      assert.ok(ticket, text);
      return open(action, { ticket, answer: 'allow', ...fields });
    },
  };
}

/** A person who types `fields` on the consent page, and does `atProvider` at each provider that it leads to. */
export function person(
  fields: Record<string, string>,
  atProvider?: (url: string) => Promise<URL>,
  send?: typeof fetch,
): Visit {
  return async (url) => {
    const browser = plainBrowser(send);
    const back = url.searchParams.get('redirect_uri') ?? '';
    let answer = await browser.allow(url, fields);
    while (atProvider && answer.location && !answer.location.startsWith(back)) {
      answer = await browser.open(await atProvider(answer.location));
    }
    assert.ok(answer.location.startsWith(back), answer.text);
    return new URL(answer.location);
  };
}

/** What an app keeps for the SDK's OAuth flow. `kept.authorizationUrl` is where the SDK last sent the person. */
export function appMemory({
  name = 'Test app',
  redirectUrl = REDIRECT_URI,
  clientMetadataUrl = undefined as string | undefined,
} = {}) {
  const kept: Record<string, any> = {};
  const save = (key: string) => (value: unknown) => void Object.assign(kept, { [key]: value });
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl] },
    state: () => 'the state & more',
    clientInformation: () => kept.client,
    saveClientInformation: save('client'),
    tokens: () => kept.tokens,
    saveTokens: save('tokens'),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: save('verifier'),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: save('discovery'),
    redirectToAuthorization: save('authorizationUrl'),
    invalidateCredentials(what) {
      for (const key of what === 'all' ? Object.keys(kept) : [what]) delete kept[key];
    },
  };
  return { provider, kept };
}

export type App = ReturnType<typeof appMemory>;

/** Runs the SDK's discovery and registration, and gives the URL to which it would send the person. */
export async function authorizationUrl(serverUrl: string, app: App, fetchFn?: typeof fetch): Promise<URL> {
  assert.equal(await auth(app.provider, { serverUrl, fetchFn }), 'REDIRECT');
  return app.kept.authorizationUrl;
}

/** The SDK's whole flow, without connecting. The tokens are then in `app.kept.tokens`. */
export async function signIn(serverUrl: string, visit: Visit, app = appMemory(), fetchFn?: typeof fetch): Promise<App> {
  const { searchParams } = await visit(await authorizationUrl(serverUrl, app, fetchFn));
  const [authorizationCode, iss] = [searchParams.get('code') ?? '', searchParams.get('iss') ?? ''];
  assert.equal(await auth(app.provider, { serverUrl, authorizationCode, iss, fetchFn }), 'AUTHORIZED');
  return app;
}

/** Connects knowing only the URL, as an app does: the SDK meets the 401 and takes it from there. */
export async function connectSigningIn(url: string, visit: Visit, era: Era = 'modern', app = appMemory()) {
  const Transport: any = era === 'legacy' ? LegacyHttp : StreamableHTTPClientTransport;
  const transport = () => new Transport(new URL(url), { authProvider: app.provider });
  const info = { name: 'toolwright-tests', version: '1' };
  const client: any =
    era === 'legacy'
      ? new LegacyClient(info)
      : new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  delete app.kept.authorizationUrl;
  const first = transport();
  await client.connect(first).catch(async (error: unknown) => {
    if (!app.kept.authorizationUrl) throw error;
    const { searchParams } = await visit(app.kept.authorizationUrl);
    await first.finishAuth(era === 'legacy' ? searchParams.get('code') : searchParams);
    await client.close();
    await client.connect(transport());
  });
  return client;
}

/** One call of a tool, with no client to hide what the server answers. */
export async function callWith(url: string, token: string | undefined, name: string, args = {}, headers = {}) {
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } }),
  });
  const { result } = (await response.json()) as any;
  return { status: response.status, challenge: response.headers.get('www-authenticate'), result };
}

/** A server with `--sign-in` at an origin that was chosen beforehand, since a provider must know its callback. */
export async function startSigningIn(origin: string, args: string[], launch: Launch) {
  const started = startCli([...args, '--http', '--sign-in', '--port', new URL(origin).port], launch);
  await started.waitFor(/"message":"listening"/);
  return { ...started, url: `${origin}/mcp` };
}

/** Every file under a folder, as one text. */
export function textUnder(folder: string): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).join('\n');
}
