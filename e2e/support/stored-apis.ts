import type { Page } from '@playwright/test';
import { button, expectStored, paste, visit } from './page.ts';

export const box = (page: Page, name: string) => page.getByRole('checkbox', { name, exact: true });
export const listed = (page: Page) => page.getByRole('region', { name: 'Your APIs' }).locator('> ul > li');
export const showApis = (page: Page) => button(page, 'Open').click();

/** A document with one read for each name. */
export function apiOf(title: string, names: string[], version = '1'): string {
  const paths = names.map((name) => `  /${name}:\n    get: { operationId: ${name} }\n`).join('');
  return `openapi: 3.1.0\ninfo: { title: ${title}, version: '${version}' }\nservers: [{ url: 'https://api.example' }]\npaths:\n${paths}`;
}

/** Opens the page on a document of `apiOf`, with one tool unticked and stored. */
export async function curate(page: Page, document: string, unticked: string): Promise<void> {
  await visit(page);
  await paste(page, document);
  await box(page, unticked).uncheck();
  await expectStored(page, 'exclude');
}

export async function openApi(page: Page, name: RegExp): Promise<void> {
  await showApis(page);
  await listed(page).getByRole('button', { name }).click();
}
