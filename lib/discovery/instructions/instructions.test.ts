import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { libraryDocument } from '../library.fixture.ts';
import { createSurface } from '../surface.ts';

const catalogOf = (description, settings = {}) =>
  createCatalog({ ...libraryDocument(), info: { title: 'Library', description } }, settings);
const said = (description, settings = {}, allows = undefined) =>
  createSurface([catalogOf(description, settings)]).instructions(allows);
const firstLine = (description, settings = {}) =>
  said(description, settings).split('\n')[0].replace('Library: 16 tools. ', '');

const MANUAL = `# Welcome

Welcome to the Library API! It lets you **lend books**
and collect fines.

## Authentication

Note: send your API key in the \`X-Key\` header. Never share the API key.

\`\`\`sh
# Important: amounts in cents
curl https://library.example/books
\`\`\`

| Header | |
|---|---|
| Reset | Times are in UTC |

${'Our shelves have a long and proud history. '.repeat(40)}

## Conventions

- You may send 60 requests per minute.
- All dates use the [ISO 8601](https://iso.example) format:

<p>All amounts are in <b>cents</b>; see the guide.</p>`;

test('a manual gives its purpose and its rules, the gravest first', () => {
  expect(firstLine(MANUAL)).toBe(
    'It lets you lend books and collect fines. All amounts are in cents; see the guide. All dates use the ISO 8601 format. You may send 60 requests per minute.',
  );
});

test.each([
  ['Lends books. Fines always include tax. We love reading.', 'Lends books. Fines always include tax.'],
  ['図書館の蔵書を検索し、貸し出しを管理します。', '図書館の蔵書を検索し、貸し出しを管理します。'],
  ['The Library REST API.', 'Main areas: Books, Shelves, Authors, Loans, Vault.'],
  [{ not: 'text' }, 'Main areas: Books, Shelves, Authors, Loans, Vault.'],
])('%j', (description, want) => {
  expect(firstLine(description)).toBe(want);
});

test.each([1, 2, 4])('%i sources share one budget, and each keeps its gravest rule', (count) => {
  const catalogs = Array.from({ length: count }, (_, at) =>
    catalogOf(MANUAL, { namespace: `n${at}`, disclosure: 'search' }),
  );
  const text = createSurface(catalogs).instructions();
  expect(countTokens(text)).toBeLessThanOrEqual(150);
  expect(text.match(/in cents/g)).toHaveLength(count);
  expect(text).toContain('Find tools with search_tools.');
});

test('the setting replaces what the document says, and is never cut', () => {
  const instructions = 'Ask before you lend. '.repeat(60).trim();
  expect(said(MANUAL, { instructions, disclosure: 'search' })).toBe(
    `Library: 16 tools. ${instructions}\nFind tools with search_tools.`,
  );
  expect(said(MANUAL, { instructions: '' })).not.toMatch(/cents|lend/);
});

test('no sentence names a tool that the caller lacks', () => {
  const description = 'Lends our books. Warning: purgeSecrets cannot be undone. Warning: so is DELETE /vault/secrets.';
  expect(said(description)).toContain('purgeSecrets cannot be undone');
  expect(said(description, {}, ({ name }) => name !== 'purgeSecrets')).not.toMatch(/purge|vault/i);
});

test('no control or invisible character of the document reaches the model', () => {
  expect(firstLine('It lends\u001b books\u202e\u{E0041}\u{E0042} to you.')).toBe('It lends books to you.');
});
