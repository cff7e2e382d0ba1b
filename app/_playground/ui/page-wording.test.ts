import { expect, test } from 'vitest';
import { answering, bodyOf, startApi, toolOf } from '../../../lib/call/api.fixture.ts';
import { callerCredentials } from '../../../lib/call/auth/caller-credentials.ts';
import { loadDocument } from '../../../lib/document/load.ts';
import { exported, PETS } from '../../../lib/export/export.fixture.ts';
import { limitText, readLimits } from '../../../lib/hosting/limits.ts';
import { hostRoutes } from '../../../lib/hosting/routes/hosts.ts';
import { createCatalog } from '../../../lib/mapping/create-catalog.ts';
import { hashOf } from '../../../lib/network/bearer-token.ts';
import { EgressError } from '../../../lib/network/guarded-transport.ts';
import { networkError } from '../../../lib/network/network-error.ts';
import { parseSettings } from '../../../lib/settings/schema.ts';
import { ADVICE, adviceFor } from '../try/call-advice.ts';
import { inPageWords, REWORDINGS } from './page-wording.ts';

const thrownBy = (action) =>
  Promise.resolve()
    .then(action)
    .then(
      () => 'Nothing was thrown.',
      (error) => error.message,
    );
const tls = (code, message = 'refused') => networkError({ code, message }, 'a.test:443', false).message;
const noServer = () => createCatalog({ ...PETS, servers: [] }, {}).tools[0].plan().server.problem;
const serve = { kind: 'serve', documentUrl: 'https://a.test/openapi.json' };
const CERTIFICATES = [
  tls('DEPTH_ZERO_SELF_SIGNED_CERT'),
  tls('CERT_HAS_EXPIRED'),
  tls('ERR_TLS_CERT_ALTNAME_INVALID'),
  tls('EPROTO', 'alert certificate required'),
  tls('EPROTO', 'alert handshake failure'),
];

const hosted = { kind: 'endpoint', url: 'http://localhost:3000/mcp/id' };

async function oldLaunchToken() {
  const routes = hostRoutes({ launchTokenHash: hashOf('new') } as any).onError((error, c) => c.text(error.message));
  return (await routes.request('/allow', { method: 'POST', headers: { authorization: 'Bearer old' } })).text();
}

// Each message is the engine's own, so that a change to its words is noticed here.
const MESSAGES = [
  [noServer(), '`baseUrl` under Settings'],
  [await thrownBy(() => loadDocument('overlay: 1.0.0')), 'open or paste this overlay'],
  [await thrownBy(() => parseSettings({ headers: { Authorization: 'a' } })), 'under Try'],
  [new EgressError('localhost:1').message, 'offers to allow it'],
  [limitText(readLimits({}), 'documentMb', 'MB'), "64 MB (this server's limit)"],
  [
    await thrownBy(() => exported('cursor', PETS, {}, { connection: serve, overlaid: { overlays: [] } })),
    'Choose Bundle or Hosted',
  ],
  [exported('claude-desktop', PETS, {}, { connection: hosted }).warnings.join(' '), 'Extension, above, needs neither'],
  [await oldLaunchToken(), 'The server was restarted.'],
  ...CERTIFICATES.map((message) => [message, 'takes no certificates']),
];

const api = await startApi();
const keyed = { root: { security: PETS.security, components: PETS.components } };
const resultOf = async (...call: Parameters<typeof api.call>) => (await api.call(...call)).text;

async function refusedWith(key: string) {
  const { catalog } = await toolOf(keyed, api.origin);
  const credentials = callerCredentials(new Headers({ 'Toolwright-Credential-apiKey': key }), catalog);
  return resultOf(keyed, {}, { ...answering('text/plain', 'No', 401), credentials });
}

const upload = bodyOf('application/octet-stream', { type: 'string', format: 'binary' });
const RESULTS = [
  [await refusedWith(''), 'Type the credential into its field'],
  [await refusedWith('${KEY}'), 'holds a placeholder'],
  [await refusedWith('wrong-key'), 'Check the credential'],
  [await resultOf({}, {}, answering('text/plain', 'No', 401)), 'Add a credential'],
  [await resultOf(upload, { body: { path: 'a.png' } }), 'Choose the file'],
  [await resultOf({}, {}, answering('application/zip', new Uint8Array(200_000))), 'The page saves no files'],
  [noServer(), 'Base URL above'],
  [new EgressError('localhost:1').message, 'Press Allow'],
  ...CERTIFICATES.map((message) => [message, 'Export a bundle']),
];

test.each(MESSAGES)('"%s" names no flag or variable on the page', (message, wanted) => {
  expect(inPageWords(message)).toContain(wanted);
  expect(inPageWords(message)).not.toMatch(/--[a-z]|TOOLWRIGHT_|NODE_/);
});

test.each(RESULTS)('a live result that says "%s" gets advice for the page', (text, wanted) => {
  expect(adviceFor({ content: [{ type: 'text', text }] }, true)).toContain(wanted);
});

test('every phrase that the page looks for is in one of those messages', () => {
  const unmatched = (rules, cases) => rules.filter(([phrase]) => !cases.some(([message]) => phrase.test(message)));
  expect([...unmatched(REWORDINGS, MESSAGES), ...unmatched(ADVICE, RESULTS)]).toEqual([]);
});
