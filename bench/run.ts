import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, installed } from './documents.ts';

const ROOT = join(import.meta.dirname, '..');

function run(command: string, args: string[], cwd = ROOT): void {
  // On Windows npm is a script, which only a shell can start.
  const shell = command === 'npm' && process.platform === 'win32';
  const { status } = spawnSync(command, args, { cwd, stdio: 'inherit', shell });
  if (status !== 0) process.exit(status ?? 1);
}

function runScript(path: string, args: string[]): void {
  run(process.execPath, ['--import', 'tsx', path, ...args]);
}

function readManifest(path: string): { version?: string; dependencies?: Record<string, string> } {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
}

function isInstalled(): boolean {
  const { dependencies = {} } = readManifest(join(import.meta.dirname, 'package.json'));
  return Object.entries(dependencies).every(
    ([name, version]) => readManifest(installed(`${name}/package.json`)).version === version,
  );
}

function isBuilt(): boolean {
  if (!existsSync(CLI)) return false;
  const filesIn = (folder: string) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((it) => `${folder}/${it}`);
  const sources = ['lib', 'scripts'].flatMap(filesIn);
  const built = statSync(CLI).mtimeMs;
  return [...sources, 'package-lock.json'].every((path) => statSync(join(ROOT, path)).mtimeMs <= built);
}

const [name = 'speed', ...args] = process.argv.slice(2);
const names = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.ts') && file !== 'run.ts' && file !== 'documents.ts')
  .map((file) => file.slice(0, -'.ts'.length));
if (!names.includes(name)) {
  console.error(`There is no benchmark "${name}". Choose from: ${names.join(', ')}.`);
  process.exit(2);
}
if (!isInstalled()) run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], import.meta.dirname);
const elsewhere = process.env.TOOLWRIGHT_DIST;
if (!isBuilt()) runScript('scripts/build-cli.ts', elsewhere ? ['--out', elsewhere] : []);
runScript(`bench/${name}.ts`, args);
