/** What every export, link and share goes through, so that none holds a credential. */

import { type Json, objectOf } from '../../base/json.ts';
import type { Document } from '../../document/document.ts';
import { loadDocument } from '../../document/load.ts';
import { parseText } from '../../document/parse.ts';
import { previewCatalog } from '../../mapping/create-catalog.ts';
import { wireKey } from '../../mapping/inputs/declared-parameters.ts';
import { slotOf } from '../../mapping/security/schemes.ts';
import { looksLikeCredential } from '../../settings/credential-names.ts';
import type { OperationSettings, Settings } from '../../settings/schema.ts';
import { jsonText, oneLine, yamlText } from '../quoting.ts';
import {
  nothingRemoved,
  type Removed,
  WITHHELD,
  withoutDocumentSecrets,
  withoutUrlSecrets,
  withoutVariableSecret,
} from './in-document.ts';

interface Found extends Removed {
  headers: Set<string>;
  fixed: Set<string>;
}

/** `name` is an argument, a dotted field or a key somewhere within a value. */
function holdsSecret(name: string, value: Json | undefined, onWire = false): boolean {
  if (value === undefined || value === null || typeof value === 'boolean' || value === '') return false;
  if (Array.isArray(value)) return value.some((item) => holdsSecret(name, item));
  if (typeof value === 'object') {
    return Object.entries(value).some(([key, inner]) => looksLikeCredential(name) || holdsSecret(key, inner));
  }
  const text = String(value);
  if (/^\w+:\/\//.test(text) && withoutUrlSecrets(text, nothingRemoved()) !== text) return true;
  const last = name.slice(name.lastIndexOf('.') + 1);
  return [name, last].some((each) => looksLikeCredential(each, { onWire, value: text }));
}

/** What a source and an operation both have. A fixed secret becomes omitted, or the model would be asked for it. */
function cleanShared<T extends Pick<OperationSettings, 'fixed' | 'omit' | 'baseUrl'>>(chosen: T, found: Found): T {
  const cleaned = { ...chosen };
  if (chosen.baseUrl) cleaned.baseUrl = withoutUrlSecrets(chosen.baseUrl, found);
  const entries = Object.entries(chosen.fixed ?? {});
  const secrets = entries.filter(([name, value]) => holdsSecret(name, value)).map(([name]) => name);
  if (secrets.length === 0) return cleaned;
  for (const name of secrets) found.fixed.add(name);
  cleaned.omit = [...new Set([...(chosen.omit ?? []), ...secrets])];
  cleaned.fixed = Object.fromEntries(entries.filter(([name]) => !secrets.includes(name)));
  if (secrets.length === entries.length) delete cleaned.fixed;
  return cleaned;
}

function mapped<T>(record: Record<string, T>, change: (value: T, name: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));
}

function cleanSettings(settings: Settings, found: Found): Settings {
  const { headers, serverVariables, auth, operations } = settings;
  const cleaned = cleanShared(settings, found);
  for (const [name, value] of Object.entries(headers ?? {}))
    if (holdsSecret(name, value, true)) found.headers.add(name);
  if (found.headers.size > 0) {
    cleaned.headers = Object.fromEntries(Object.entries(headers ?? {}).filter(([name]) => !found.headers.has(name)));
    if (Object.keys(cleaned.headers).length === 0) delete cleaned.headers;
  }
  if (serverVariables) {
    cleaned.serverVariables = mapped(serverVariables, (value, name) => withoutVariableSecret(name, value, found));
  }
  if (auth) {
    const tokenUrl = /(?<=^oauth2:)\S+/;
    cleaned.auth = mapped(auth, (form) =>
      form.replace(tokenUrl, (url) => withoutUrlSecrets(url, found, found.oauthQuery)),
    );
  }
  if (operations) cleaned.operations = mapped(operations, (chosen) => cleanShared(chosen, found));
  return cleaned;
}

const quoted = (name: string) => `\`${oneLine(name, 80).replaceAll('`', "'")}\``;
const schemeNameFor = (name: string) => name.replace(/[^\w.-]/g, '_').slice(0, 64);

/**
 * Declares under `auth` the headers and query values that the requests carried, so that each has a credential variable.
 * A scheme goes with every request, so a query value gets one only where all of them go to one origin.
 */
function declareSchemes(document: Document, chosen: Settings, cleaned: Settings, found: Found): string[] {
  if (found.headers.size + found.query.size === 0) return [];
  const catalog = previewCatalog(document, { ...chosen, unsupported: 'skip' });
  const isSent = (name: string) =>
    catalog.tools.some((tool) =>
      tool.plan().parameters.some((each) => each.in === 'query' && each.name === name && each.value.from === 'fixed'),
    );
  const places = [
    ...[...found.headers].map((name) => ({ place: 'header', name, what: `${quoted(name)} in \`headers\`` })),
    ...[...found.query].map((name) => ({ place: 'query', name, what: `${quoted(name)} in a server's URL` })),
  ];
  return places.map(({ place, name, what }) => {
    const lead = `${what} looks like a credential and was left out.`;
    const known = catalog.schemes().find((scheme) => slotOf(scheme) === wireKey(place, name));
    if (known) return `${lead} Give it as the credential of the scheme ${quoted(known.name)}.`;
    const [scheme, form] = [schemeNameFor(name), `${place}:${name}`];
    const declared = objectOf(objectOf(document.components).securitySchemes);
    const isFree = !Object.hasOwn(declared, scheme) && !Object.hasOwn(cleaned.auth ?? {}, scheme) && !/\s/.test(name);
    if (!isFree || (place === 'query' && (catalog.origins().length > 1 || !isSent(name)))) {
      return `${lead} If the API needs it, declare ${quoted(form)} under \`auth\` and give it as that credential.`;
    }
    cleaned.auth = { ...cleaned.auth, [scheme]: form };
    return `${lead} Give it as the credential of the scheme ${quoted(scheme)}, which was added under \`auth\`.`;
  });
}

function notesOn({ userinfo, oauthQuery, variables, fixed }: Found): string[] {
  const each = (names: Set<string>, rest: string) => [...names].map((name) => `${quoted(name)} ${rest}`);
  return [
    ...(userinfo
      ? [
          'A user and password in a URL were left out. Toolwright never sends those: if the API needs them, declare `basic` under `auth`.',
        ]
      : []),
    ...each(
      oauthQuery,
      "in an OAuth URL looks like a credential and was left out. Give it as the scheme's client secret or token.",
    ),
    ...each(
      variables,
      `is a server variable that looks like a credential, so it says ${WITHHELD}. Set it under \`serverVariables\` where the server runs.`,
    ),
    ...each(
      fixed,
      'in `fixed` looks like a credential, so it moved to `omit`: it is not sent, and the model cannot set it. Declare a header or query value under `auth`, or move it back where the server runs.',
    ),
  ];
}

const nothingFound = (): Found => ({ ...nothingRemoved(), headers: new Set(), fixed: new Set() });

/** `notes` say what was withheld and how to supply it. */
export function withholdSecrets(document: Document, chosen: Settings) {
  const found = nothingFound();
  const cleanDocument = withoutDocumentSecrets(document, found);
  const settings = cleanSettings(chosen, found);
  const notes = [...declareSchemes(document, chosen, settings, found), ...notesOn(found)];
  return { document: cleanDocument, settings, notes };
}

/** The same for a document's text, which stays byte for byte unless it holds a credential. Throws DocumentError. */
export async function withholdSecretsInText(text: string, chosen: Settings) {
  const written = objectOf((await parseText(text)).value);
  const found = nothingFound();
  const cleaned = withoutDocumentSecrets(written, found);
  const isSame = JSON.stringify(cleanSettings(chosen, found)) === JSON.stringify(chosen);
  if (cleaned === written && isSame) return { text, settings: chosen, notes: [] };
  const { settings, notes } = withholdSecrets((await loadDocument(text)).document, chosen);
  if (cleaned === written) return { text, settings, notes };
  if (/^\s*\{/.test(text)) return { text: jsonText(cleaned), settings, notes };
  return {
    text: yamlText(cleaned),
    settings,
    notes: [...notes, 'The document was written anew, without its comments.'],
  };
}
