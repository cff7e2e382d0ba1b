import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { aptInstall, isRoot } from './apt.ts';
import { startLoopback } from './loopback.ts';

const VERSIONS = '/usr/lib/postgresql';

function installedPrograms(): string | undefined {
  const versions = existsSync(VERSIONS) ? readdirSync(VERSIONS) : [];
  return versions.map((version) => join(VERSIONS, version, 'bin')).findLast((bin) => existsSync(join(bin, 'initdb')));
}

function install(): string {
  aptInstall('postgresql');
  return installedPrograms();
}

/** Debian's PostgreSQL in a temporary folder, on a free loopback port. It refuses to run as root. */
export async function startPostgres() {
  const bin = installedPrograms() ?? install();
  const cwd = mkdtempSync(join(tmpdir(), 'toolwright-postgres-'));
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'postgres']));
  const user = isRoot ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
  if (user) chownSync(cwd, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    execFileSync(join(bin, program), ['-D', join(cwd, 'data'), ...args], { cwd, ...user, stdio: 'ignore' });

  const placeholder = await startLoopback();
  placeholder.close();
  const { port } = new URL(placeholder.origin);
  const urlOf = (database: string) => `postgres://toolwright:a-database-password@127.0.0.1:${port}/${database}`;
  const start = () => run('pg_ctl', '-w', '-l', 'log', '-o', `-h 127.0.0.1 -p ${port} -k ${cwd}`, 'start');
  const crash = () => run('pg_ctl', '-w', '-m', 'immediate', 'stop');
  run('initdb', '-U', 'toolwright', '-A', 'trust', '--no-sync');
  start();
  let databases = 0;

  return {
    start,
    crash,
    /** Gives its URL. */
    async newDatabase(): Promise<string> {
      const name = `test_${++databases}`;
      const client = new pg.Client(urlOf('postgres'));
      await client.connect();
      await client.query(`create database ${name}`).finally(() => client.end());
      return urlOf(name);
    },
    remove() {
      if (existsSync(join(cwd, 'data', 'postmaster.pid'))) crash();
      rmSync(cwd, { recursive: true });
    },
  };
}
