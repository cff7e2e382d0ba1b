import { execFileSync, spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { folderWith } from './cli.ts';
import { condaInstall, freeOrigin, startService } from './service.ts';

const USER = 'tester';

function pathWithGitea(): string {
  const { PATH = '' } = process.env;
  return spawnSync('gitea', ['--version']).error ? PATH + delimiter + condaInstall('gitea', 'gitea=1.25') : PATH;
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

/** An empty Gitea on a free loopback port, with one user and that user's token. `sections` are added to its app.ini. */
export async function startGitea(sections = '') {
  const PATH = pathWithGitea();
  const origin = await freeOrigin();
  const folder = folderWith({ 'app.ini': configOf(origin) + sections });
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
    '--admin',
  );
  const printed = run('admin', 'user', 'generate-access-token', '--username', USER, '--scopes', 'all', '--raw');
  const token = /\b[\da-f]{40}\b/.exec(printed)?.[0] ?? '';
  const end = await startService('gitea', [...place, 'web'], env, `${origin}/api/healthz`);
  return { origin, user: USER, token, stop: () => end().then(folder.remove) };
}

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
