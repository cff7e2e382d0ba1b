import { execFileSync } from 'node:child_process';

export const isRoot = process.getuid?.() === 0;

/** Installs Debian packages, or says how to. */
export function aptInstall(...packages: string[]): void {
  if (!isRoot) throw new Error(`A package is missing. Run \`sudo apt-get install ${packages.join(' ')}\`.`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: 'inherit' } as const;
  execFileSync('apt-get', ['update', '-qq'], options);
  execFileSync('apt-get', ['install', '-qq', '-y', '--no-install-recommends', ...packages], options);
}
