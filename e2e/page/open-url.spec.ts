import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { folderWith } from '../support/cli.ts';
import { button, expect, figure, test, toolList, visit } from '../support/page.ts';
import { startSite } from '../support/site.ts';
import { certificateFor, startTls } from '../support/tls.ts';

test.use({ ignoreHTTPSErrors: true, expectedErrors: /CORS|ERR_FAILED/ });

/** An API in two files, with a relative server: both are resolved against where the redirects end. */
function aviary(folder: string, bird: string) {
  return {
    [`${folder}/openapi.json`]: {
      openapi: '3.1.0',
      info: { title: `All about ${bird}`, version: '1' },
      servers: [{ url: 'api' }],
      paths: { [`/${bird}`]: { $ref: 'birds.json' } },
    },
    [`${folder}/birds.json`]: { get: { operationId: `list_${bird}` } },
  };
}

async function fetchUrl(page: Page, url: string): Promise<void> {
  await button(page, 'Open').click();
  await page.getByLabel('Document URL').fill(url);
  await button(page, 'Fetch').click();
}

test('the browser follows redirects to another HTTPS host that allows it', async ({ page }) => {
  const certificate = await certificateFor('127.0.0.1');
  const files = await startTls(certificate, aviary('/cors/v2', 'owls'));
  const front = await startTls(certificate, {
    '/cors/a': '/cors/b',
    '/cors/b': `${files.origin}/cors/v2/openapi.json`,
  });
  await visit(page);
  await fetchUrl(page, `${front.origin}/cors/a`);
  await expect(toolList(page)).toContainText('list_owls');
  await expect(figure(page, 'HTTP request')).toContainText(`GET ${files.origin}/cors/v2/api/owls`);
  expect(files.seen.map(({ url }) => url)).toEqual(['/cors/v2/openapi.json', '/cors/v2/birds.json']);
  files.close();
  front.close();
});

test("a file or a copy that the browser refuses is explained in the page's words", async ({ page }) => {
  const host = await startTls(await certificateFor('127.0.0.1'), {
    ...aviary('/cors', 'owls'),
    '/cors/birds.json': '/cors/moved.json',
  });
  await visit(page);
  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new DOMException('Denied', 'NotAllowedError'));
  });
  await button(page, 'Copy').first().click();
  await expect(page.getByText('The browser refused to copy.')).toBeVisible();
  await fetchUrl(page, `${host.origin}/cors/openapi.json`);
  await expect(page.getByText('The browser could not read it').first()).toBeVisible();
  host.close();
});

test('the server fetches what CORS keeps from the browser, at a redirect or at its end', async ({ page }) => {
  const certificate = await certificateFor('127.0.0.1');
  const host = await startTls(certificate, {
    ...aviary('/v2', 'owls'),
    ...aviary('/cors/v3', 'wrens'),
    '/cors/owls': '/v2/openapi.json',
    '/wrens': '/cors/v3/openapi.json',
  });
  const trusted = folderWith({ 'ca.pem': certificate.cert });
  const site = await startSite({ NODE_EXTRA_CA_CERTS: join(trusted.path, 'ca.pem') });
  await visit(page, site.address);

  await fetchUrl(page, `${host.origin}/cors/owls`);
  await button(page, `Allow ${host.host}`).click();
  await button(page, 'Allow').click();
  await expect(page.getByText(`${host.host} is allowed`)).toBeVisible();
  await button(page, 'Fetch through the server').click();
  await expect(figure(page, 'HTTP request')).toContainText(`GET ${host.origin}/v2/api/owls`);

  await fetchUrl(page, `${host.origin}/wrens`);
  await button(page, 'Fetch through the server').click();
  await expect(figure(page, 'HTTP request')).toContainText(`GET ${host.origin}/cors/v3/api/wrens`);
  await site.stop();
  trusted.remove();
  host.close();
});
