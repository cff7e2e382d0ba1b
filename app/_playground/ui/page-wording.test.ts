import { expect, test } from 'vitest';
import { loadDocument } from '../../../lib/document/load.ts';
import { exported, PETS } from '../../../lib/export/export.fixture.ts';
import { limitText, readLimits } from '../../../lib/hosting/limits.ts';
import { createCatalog } from '../../../lib/mapping/create-catalog.ts';
import { EgressError } from '../../../lib/network/guarded-transport.ts';
import { networkError } from '../../../lib/network/network-error.ts';
import { parseSettings } from '../../../lib/settings/schema.ts';
import { adviceFor } from '../try/call-advice.ts';
import { inPageWords } from './page-wording.ts';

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

// Each message is the engine's own, so that a change to its words is noticed here.
test.each([
  ['no server', noServer, '`baseUrl` under Settings'],
  ['an overlay alone', () => thrownBy(() => loadDocument('overlay: 1.0.0')), 'open or paste this overlay'],
  ['a secret header', () => thrownBy(() => parseSettings({ headers: { Authorization: 'a' } })), 'under Try'],
  ['a private host', () => new EgressError('localhost:1').message, 'open the file instead'],
  ['a limit', () => limitText(readLimits({}), 'documentMb', 'MB'), "64 MB (this server's limit)"],
  [
    'overlays with a URL',
    () => thrownBy(() => exported('cursor', PETS, {}, { connection: serve, overlaid: { overlays: [] } })),
    'Choose Bundle or Hosted',
  ],
  ...CERTIFICATES.map((message) => [message.slice(34, 70), () => message, 'open the file instead']),
])('advice on %s names no flag or variable', async (_, message, wanted) => {
  const text = inPageWords(await message());
  expect(text).toContain(wanted);
  expect(text).not.toMatch(/--[a-z]|TOOLWRIGHT_|NODE_/);
});

test.each([
  [noServer(), 'Base URL above'],
  [new EgressError('localhost:1').message, 'Press Allow'],
  ...CERTIFICATES.map((message) => [message, 'Export a bundle']),
])('a live result that says "%s" gets advice for the page', (text, wanted) => {
  expect(adviceFor({ content: [{ type: 'text', text }] }, true)).toContain(wanted);
});
