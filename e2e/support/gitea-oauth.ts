import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Page } from '@playwright/test';
import type { Gitea } from './gitea.ts';

/** For `startGitea`: access tokens last this long, and a refresh token works once. */
export function rotatingTokens(seconds = 3600): string {
  return `[oauth2]\nACCESS_TOKEN_EXPIRATION_TIME = ${seconds}\nINVALIDATE_REFRESH_TOKENS = true\n`;
}

export interface GiteaUser {
  name: string;
  password: string;
}

async function create(gitea: Gitea, path: string, body: object): Promise<any> {
  const headers = { authorization: `token ${gitea.token}`, 'content-type': 'application/json' };
  const response = await fetch(`${gitea.origin}/api/v1${path}`, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
  });
  assert.equal(response.status, 201, await response.clone().text());
  return response.json();
}

export async function createUser(gitea: Gitea, name: string): Promise<GiteaUser> {
  const password = randomUUID();
  const email = `${name}@example.com`;
  await create(gitea, '/admin/users', { username: name, email, password, must_change_password: false });
  return { name, password };
}

/** For a public client, Gitea demands PKCE, and takes any port in a redirect URI at 127.0.0.1. */
export async function createApplication(gitea: Gitea, redirectUris: string[], { confidential = false } = {}) {
  const body = { name: 'Toolwright tests', redirect_uris: redirectUris, confidential_client: confidential };
  const made = await create(gitea, '/user/applications/oauth2', body);
  return { clientId: made.client_id as string, clientSecret: made.client_secret as string };
}

/**
 * On a page that is at Gitea's authorization URL or on its way there: signs in and answers, as far as Gitea asks, and
 * waits until the browser has left Gitea. Give each person a browser context of their own.
 */
export async function authorizeAtGitea(page: Page, gitea: Gitea, user: GiteaUser, { deny = false } = {}) {
  const isAt = (url: URL, path = '') => url.href.startsWith(`${gitea.origin}/${path}`);
  await page.waitForURL((url) => isAt(url));
  if (isAt(new URL(page.url()), 'user/login')) {
    await page.locator('#user_name').fill(user.name);
    await page.locator('#password').fill(user.password);
    await page.getByRole('button', { name: 'Sign In' }).click();
    await page.waitForURL((url) => !isAt(url, 'user/login'));
  }
  if (!isAt(new URL(page.url()))) return;
  await page.getByRole('button', { name: deny ? 'Cancel' : 'Authorize Application' }).click();
  await page.waitForURL((url) => !isAt(url));
}
