import { isAbsolute } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { isUrl } from '../base/url.ts';
import type { Document } from '../document/document.ts';
import type { Exported, Target } from '../export/targets.ts';
import { conceal } from '../network/conceal.ts';
import { type SourceConfig, settingsOf } from '../settings/config.ts';
import { looksLikeCredential } from '../settings/credential-names.ts';
import { expand, STAND_IN_SUFFIX, variablesIn } from '../settings/variables.ts';
import type { Setup } from './setup.ts';

// An export holds a config's `${NAME}` as it was written, and never its value.

/** Exports look for credentials in a URL, and would not see those beside a variable. */
function holdsCredential(template: string): boolean {
  const pairs = [...template.matchAll(/[?&]([^&=]*)=([^&]*)/g)].map(([, name = '', value = '']) => ({ name, value }));
  const login = /\/\/([^/]*)@/.exec(template)?.[1]?.split(':').at(-1);
  return [...pairs, ...(login ? [{ name: 'password', value: login }] : [])].some(
    ({ name, value }) => variablesIn(value).length === 0 && looksLikeCredential(name, { onWire: true, value }),
  );
}

/** The source with a stand-in wherever its config reads the environment, and the template for each stand-in. */
export function withoutValues({ written }: Setup, source: SourceConfig) {
  const { sources: [plain = source] = [], templates = new Map<string, string>() } = written?.() ?? {};
  if ([...templates.values()].some(holdsCredential)) {
    throw new UsageError('A URL in the config has a credential written beside its variable. Make that a variable too.');
  }
  const template = templates.get(plain.document);
  // A relative path has to be rewritten for the new folder, which a template cannot be.
  const isPortable =
    template && (isUrl(source.document) || isAbsolute(expand(template, (name) => process.env[name] ?? '')));
  return {
    config: { ...source, ...settingsOf(plain), document: isPortable ? plain.document : source.document },
    templates,
  };
}

/** Throws if an export holds a stand-in that nothing will replace, or a secret of the URL that its `document` came from. */
export function refuseLostVariables(target: Target, { files }: Exported, document: Document | undefined): void {
  if (files.some(({ content }) => typeof content === 'string' && content.includes(STAND_IN_SUFFIX))) {
    throw new UsageError(
      `The config reads a URL from the environment, which the ${target} target cannot do. Give the URL to write with --base-url or as DOCUMENT, or export a bundle.`,
    );
  }
  const text = document && files.some(({ path }) => path === 'openapi.json') ? JSON.stringify(document) : '';
  if (conceal(text) !== text) {
    throw new Error(
      "Nothing was written: the document holds a variable's value, as when its server is relative to its URL. Download it, and export that file.",
    );
  }
}
