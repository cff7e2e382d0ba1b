import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { isUrl } from '../base/url.ts';
import { shellWord } from '../base/wording.ts';
import { tlsFileKeys } from '../node/source-tls.ts';
import type { SourceConfig } from '../settings/config.ts';
import { flagName } from './command.ts';

/** What decides a sign-in's schemes, scopes and hosts. Other settings, such as `fixed`, are kept from the model. */
const REPEATED: (keyof SourceConfig)[] = [
  'namespace',
  'baseUrl',
  'pathPrefix',
  'serverVariables',
  'auth',
  'preset',
  'include',
  'exclude',
  'readOnly',
  'reads',
  'writes',
  'deprecated',
  'overlays',
  'root',
  'pinnedCertificate',
  'clientCertificate',
  'clientKey',
];

function flagWords(key: keyof SourceConfig, chosen: SourceConfig): string[] {
  const [name, value] = [flagName(key === 'overlays' ? 'overlay' : key), chosen[key]];
  if (value === undefined) return [];
  if (typeof value === 'boolean') return [value ? name : name.replace('--', '--no-')];
  const isPath = ['overlays', 'root', ...tlsFileKeys(chosen)].includes(key);
  const isMap = typeof value === 'object' && !Array.isArray(value);
  const texts = isMap ? Object.entries(value).map((entry) => entry.join('=')) : [value].flat().map(String);
  return texts.flatMap((text) => (text.startsWith('-') ? `${name}=${text}` : [name, isPath ? resolve(text) : text]));
}

/** A URL's query or user may be a secret. */
function documentWord(document: string): string {
  return isUrl(document) ? (/\?|^[^/]*\/\/[^/]*@/.test(document) ? 'DOCUMENT_URL' : document) : resolve(document);
}

/**
 * The `login` that goes with this process's own command, to be run from any directory. `chosen` is what the flags
 * said, and `source` picks one of a config's sources.
 */
export function loginLine(chosen: SourceConfig, configPath?: string, source?: string): string {
  const script = process.argv[1] ?? '';
  const isOnPath = basename(script) === 'toolwright' && process.env.PATH?.split(delimiter).includes(dirname(script));
  const isBundles = basename(script) === 'server.mjs' && configPath === join(dirname(script), 'toolwright.yaml');
  const { TOOLWRIGHT_DATA_DIR: data } = process.env;
  const words = [
    ...(isOnPath ? ['toolwright'] : ['node', script]),
    'login',
    ...(isBundles ? [] : configPath ? ['--config', resolve(configPath)] : [documentWord(chosen.document)]),
    ...(source ? ['--source', source] : []),
    ...REPEATED.flatMap((key) => flagWords(key, chosen)),
  ];
  return `${data ? `TOOLWRIGHT_DATA_DIR=${shellWord(resolve(data))} ` : ''}${words.map(shellWord).join(' ')}`;
}
