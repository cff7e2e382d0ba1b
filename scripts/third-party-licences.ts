import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { textInputs } from './bundle-import.ts';

export const LICENCES = 'THIRD-PARTY-LICENSES.txt';

/** The licence of each package that has code in a bundle, from the input paths of esbuild's metafile. */
export function thirdPartyLicences(inputs: string[]): string {
  const directories = withTextInputs(inputs).flatMap(
    (input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  const notices = [...new Set(directories)].sort().map(noticeOf);
  return ['This program holds code from these packages.\n', ...notices].join(`\n${'-'.repeat(80)}\n`);
}

function withTextInputs(inputs: string[]): string[] {
  return inputs.flatMap((input) =>
    input.startsWith('bundle:') ? withTextInputs(textInputs.get(input.slice('bundle:'.length)) ?? []) : [input],
  );
}

function noticeOf(directory: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
  const texts = readdirSync(directory)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .sort()
    .map((file) => readFileSync(join(directory, file), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  return `${[`${name} ${version}${license ? ` (${license})` : ''}`, ...texts].join('\n\n')}\n`;
}
