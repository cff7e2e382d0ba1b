/** The Web Worker that holds the Document and its Catalog. Each method takes and gives small plain data. */
import './no-eval.ts';
import { expose } from 'comlink';
import { oncePer } from '../../../lib/base/once.ts';
import { shortHash } from '../../../lib/base/short-hash.ts';
import { createLocator } from '../../../lib/document/locate.ts';
import type { EndpointRequest, Upstream } from '../../../lib/hosting/api-types.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { exportMethods, loadRuntime, validSession } from '../export/worker-methods.ts';
import { shareMethods } from '../share/worker-methods.ts';
import { highlight } from './highlight.ts';
import { indentJson } from './indent-json.ts';
import { lazily } from './lazily.ts';
import { markReads } from './mark-reads.ts';
import { apply } from './overview.ts';
import { applyTick, type Tick } from './selection.ts';
import { findOperation, load, type Source, session } from './session.ts';
import { countTokens } from './tokens.ts';

const locatorOf = oncePer(({ text, overlaid }: Source) => createLocator(text, overlaid));
const stampOf = (text: string) => `${text.length}-${shortHash(text)}`;
const documentHash = oncePer(({ document }: Source) => stampOf(JSON.stringify(document)));
const textHash = oncePer(({ text, url = '' }: Source) => stampOf(url + text));

const methods = {
  ...exportMethods,
  ...shareMethods,
  load,
  apply,
  countTokens,
  highlight,
  indentJson,
  ...lazily(() => import('./opening.ts'), ['readFiles', 'readUrl']),
  ...lazily(() => import('../apis/worker-methods.ts'), ['loadedSignature', 'storedSignature', 'describeVersion']),
  ...lazily(
    () => import('../changes/worker-methods.ts'),
    ['loadEarlier', 'hasEarlier', 'withholdNew', 'moveStale', 'compareVersions'],
  ),
  ...lazily(() => import('../overlays/worker-methods.ts'), ['overlayOfEdits']),
  ...lazily(() => import('./tool-detail.ts'), ['toolDetail', 'modeTools', 'origins']),
  ...lazily(() => import('../sign-in/worker-methods.ts'), ['signInOffers', 'takesCredentials']),
  ...lazily(() => import('./fixing.ts'), ['argumentSchema', 'tryFixedValue', 'fixedValueProblems']),
  ...lazily(() => import('./result-fields.ts'), ['resultFields', 'resultTokens', 'toggleField']),
  ...lazily(() => import('./listing.ts'), ['listSummary', 'listPart', 'listFile', 'overhead', 'modelSearch']),
  ...lazily(() => import('./calls.ts'), ['send', 'cancelSending', 'countText']),
  ...lazily(() => import('./preview-server.ts'), ['askPreview']),
  ...lazily(() => import('./checks.ts'), ['checks', 'problemCount', 'clients']),
  ...lazily(() => import('./compare.ts'), ['comparePresets', 'diffOperation']),
  ...lazily(
    () => import('./settings-text.ts'),
    ['settingFields', 'settingsYaml', 'checkSettings', 'readTyped', 'readSetting'],
  ),

  tick: (settings: Settings, tick: Tick) => applyTick(session().catalog.operations, settings, tick),

  markReads: (settings: Settings, keys: string[], safe: boolean) => markReads(session().catalog, settings, keys, safe),

  /** Where a JSON pointer, or an operation, stands in the text. */
  async locate(target: { pointer: string } | { key: string }) {
    const pointer = 'key' in target ? findOperation(target.key)?.pointer : target.pointer;
    return pointer === undefined ? undefined : (await locatorOf(session().source))(pointer);
  },

  documentHash: () => documentHash(session().source),

  textHash: () => textHash(session().source),

  endpointRequest(settings: Settings, upstream: Upstream, signIn?: boolean): Blob {
    const request: EndpointRequest = { document: validSession().source.document, settings, upstream, signIn };
    return new Blob([JSON.stringify(request)]);
  },

  /** The worker's part of `shell/prefetch.ts`. */
  async prefetch(): Promise<void> {
    await Promise.all([
      import('./calls.ts'),
      import('./tool-detail.ts'),
      import('../../../lib/call/response/output-check.ts'),
      import('../../../lib/discovery/calling/apply-select.ts'),
      import('../../../lib/export/link.ts'),
      import('../../../lib/export/secrets/withhold.ts'),
      import('../../../lib/export/export-target.ts'),
      import('../../../lib/export/archive.ts'),
    ]);
    await loadRuntime();
  },

  holdLock: (name: string) =>
    new Promise<void>((held) => navigator.locks.request(name, () => new Promise(() => held()))),
};

export type EngineMethods = typeof methods;

expose(methods);
