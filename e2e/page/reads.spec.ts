import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { button, expect, settingsYaml, test, toolCount, toolList } from '../support/page.ts';
import { visitWith } from '../support/take-home.ts';

const operation = (operationId: string, summary: string) => ({ operationId, summary, tags: ['Notes'], responses: {} });
const WIKI = {
  openapi: '3.0.3',
  info: { title: 'Wiki', version: '1' },
  servers: [{ url: 'https://wiki.example.com/api' }],
  paths: {
    '/notes.list': { post: operation('notesList', 'List all notes') },
    '/notes.info': { post: operation('notesInfo', 'Retrieve a note') },
    '/notes.create': { post: operation('notesCreate', 'Create a note') },
    '/notes/{id}': { delete: operation('notesDelete', 'Delete a note') },
    '/logout': { get: operation('logout', 'Sign out') },
  },
};

const badge = (page: Page, name: string) => toolList(page).getByRole('button', { name: `: ${name}. Mark` });

test('likely reads are marked in one step, which can be undone', async ({ page }) => {
  await visitWith(page, WIKI, { readOnly: true });
  await expect(toolCount(page)).toContainText('1 of 5');
  await expect(page.getByText('2 POSTs look like reads.')).toBeVisible();
  await button(page, 'Review').click();
  await expect(badge(page, 'notesCreate')).toBeHidden();
  await button(page, 'Mark 2 reads').click();
  await expect(toolCount(page)).toContainText('3 of 5');
  await expect(badge(page, 'notesCreate')).toHaveText('write');
  await expect(await settingsYaml(page)).toHaveValue(/reads:\n {2}- POST \/notes.list\n {2}- POST \/notes.info/);
  await page.getByRole('button', { name: /^Undo/ }).click();
  await expect(toolCount(page)).toContainText('1 of 5');
});

test('the badge switches by keyboard, and switching back leaves no setting', async ({ page }) => {
  await visitWith(page, WIKI);
  const yaml = await settingsYaml(page);
  await toolList(page).getByRole('checkbox', { name: 'notesDelete' }).focus();
  for (const key of ['Tab', 'Tab', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await expect(badge(page, 'logout')).toHaveText('write');
  await expect(yaml).toHaveValue('writes:\n  - GET /logout');
  await page.keyboard.press('Space');
  await expect(badge(page, 'logout')).toHaveText('read');
  await expect(yaml).toHaveValue('');
  const { violations } = await new AxeBuilder({ page }).include('[aria-labelledby=tools-title]').analyze();
  expect(violations).toEqual([]);
});

test.describe('on a phone', () => {
  test.use({ hasTouch: true, viewport: { width: 390, height: 800 } });

  test('a tap on the badge switches it and stays in the list', async ({ page }) => {
    await visitWith(page, WIKI);
    await badge(page, 'notesList').tap();
    await expect(badge(page, 'notesList')).toHaveText('read');
    await expect(page.getByText('1 POST looks like a read.')).toBeVisible();
  });
});
