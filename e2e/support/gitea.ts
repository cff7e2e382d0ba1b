import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderWith } from './cli.ts';
import { startLoopback } from './loopback.ts';

const PREFIX = resolve('.cache/gitea');
const PATH = `${process.env.PATH}${delimiter}${join(PREFIX, 'bin')}`;
const USER = 'tester';

function install(): void {
  if (existsSync(join(PREFIX, 'bin/gitea')) || !spawnSync('gitea', ['--version']).error) return;
  const { error, status } = spawnSync(
    'micromamba',
    ['create', '-q', '-y', '-p', PREFIX, '-c', 'conda-forge', 'gitea=1.25'],
    { stdio: 'inherit' },
  );
  if (error || status !== 0) throw new Error('Gitea could not be installed. Put gitea or micromamba on PATH.');
}

function configOf(origin: string): string {
  return `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${new URL(origin).port}
ROOT_URL = ${origin}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;
}

/** An empty Gitea on a free loopback port, with one user and that user's token. */
export async function startGitea() {
  install();
  const { origin, server } = await startLoopback();
  await once(server.close(), 'close');
  const folder = folderWith({ 'app.ini': configOf(origin) });
  const place = ['--work-path', folder.path, '--config', folder.file('app.ini')];
  const env = { PATH, HOME: folder.path, USER } as any;
  const run = (...args: string[]) => execFileSync('gitea', [...place, ...args], { env, encoding: 'utf8' });

  run('migrate');
  run(
    'admin',
    'user',
    'create',
    '--username',
    USER,
    '--email',
    `${USER}@example.com`,
    '--random-password',
    '--must-change-password=false',
  );
  const printed = run('admin', 'user', 'generate-access-token', '--username', USER, '--scopes', 'all', '--raw');
  const token = /\b[\da-f]{40}\b/.exec(printed)?.[0];
  const child = spawn('gitea', [...place, 'web'], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const closed = once(child, 'close');
  async function stop() {
    child.kill('SIGKILL');
    await closed;
    folder.remove();
  }
  for (let tries = 0; tries < 300 && child.exitCode === null; tries++) {
    if (await fetch(`${origin}/api/healthz`).catch(() => sleep(200))) return { origin, user: USER, token, stop };
  }
  await stop();
  throw new Error('Gitea did not start.');
}
