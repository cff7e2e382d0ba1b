// Builds everything, or with --if-stale only the parts whose sources have changed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

interface Part {
  name: string;
  sources: string[];
  outputs: string[];
  /** Arguments for Node. */
  command: string[];
}

const STAMPS = '.cache/build';
const ENGINE = ['lib', 'package-lock.json', 'tsconfig.json'];

const PARTS: Part[] = [
  {
    name: 'cli',
    sources: [...ENGINE, 'scripts'],
    outputs: ['dist/toolwright.mjs', 'public/runtime/server.mjs'],
    command: ['--import', 'tsx', 'scripts/build-cli.ts'],
  },
  {
    name: 'library',
    sources: [...ENGINE, 'scripts', 'tsconfig.library.json'],
    outputs: ['dist/library/index.js', 'dist/library/types/index.d.ts'],
    command: ['--import', 'tsx', 'scripts/build-library.ts'],
  },
  {
    name: 'app',
    sources: [...ENGINE, 'app', 'next.config.mjs', 'postcss.config.mjs'],
    outputs: ['.next/BUILD_ID'],
    command: [createRequire(import.meta.url).resolve('next/dist/bin/next'), 'build'],
  },
];

function filesOf(path: string): string[] {
  return statSync(path).isFile() ? [path] : readdirSync(path).flatMap((name) => filesOf(join(path, name)));
}

/** By content: a checkout or a copy changes times but not sources. The code cache belongs to one Node version. */
function fingerprint({ sources }: Part): string {
  const hash = createHash('sha256').update(process.version);
  const files = sources.flatMap(filesOf).filter((file) => !/\.(test|fixture)\.tsx?$/.test(file));
  for (const file of files.sort()) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

for (const part of PARTS) {
  const [stamp, current] = [join(STAMPS, part.name), fingerprint(part)];
  const fresh = [stamp, ...part.outputs].every(existsSync) && readFileSync(stamp, 'utf8') === current;
  if (fresh && process.argv.includes('--if-stale')) continue;
  console.error(`Building the ${part.name}...`);
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' };
  const { status } = spawnSync(process.execPath, part.command, { stdio: ['ignore', 2, 2], env });
  if (status !== 0) process.exit(status ?? 1);
  mkdirSync(STAMPS, { recursive: true });
  writeFileSync(stamp, current);
}
