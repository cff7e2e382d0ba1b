/** What every export, link and share goes through, so that none holds a credential. */

import { filterValues, type Json, mapValues, objectOf } from '../../base/json.ts';
import { once } from '../../base/once.ts';
import { oneLine } from '../../base/wording.ts';
import { type Document, DocumentError } from '../../document/document.ts';
import { loadDocument } from '../../document/load.ts';
import type { Overlay, OverlayText } from '../../document/overlay/overlay.ts';
import { parseText } from '../../document/parse.ts';
import { previewCatalog } from '../../mapping/create-catalog.ts';
import { declaredParameters, wireKey } from '../../mapping/inputs/declared-parameters.ts';
import { addedParameter, writtenPins } from '../../mapping/restrictions/pinned-arguments.ts';
import { isSameName, splitName } from '../../mapping/restrictions/wire-names.ts';
import { slotOf } from '../../mapping/security/schemes.ts';
import { isSecretArgument, looksLikeCredential } from '../../settings/credential-names.ts';
import { type Settings, SettingsError } from '../../settings/schema.ts';
import { withoutOverlaySecrets } from '../overlays/without-secrets.ts';
import { Removed, WITHHELD, withoutDocumentSecrets, withoutUrlSecrets, withoutVariableSecret } from './in-document.ts';
import { withoutTextSecrets } from './in-text.ts';

const isSecretUrl = (text: string) => /^\w+:\/\//.test(text) && withoutUrlSecrets(text, new Removed()) !== text;

/** `names` are the argument's, and the keys on the way to this part of its value. */
function holdsSecret(names: string[], value: Json | undefined, location?: string): boolean {
  if (!value || value === true || value === WITHHELD) return false;
  if (typeof value !== 'object') {
    return isSecretUrl(String(value)) || names.some((name) => isSecretArgument(name, String(value), location));
  }
  if (Array.isArray(value)) return value.some((item) => holdsSecret(names, item, location));
  return Object.entries(value).some(([key, inner]) => holdsSecret([...names, key], inner));
}

/** A fixed value cannot be left out, since the calls would then go without what restricts them. Throws SettingsError. */
export function refuseFixedSecrets(document: Document, chosen: Settings): void {
  const parameters = once(() =>
    previewCatalog(document).operations.flatMap((operation) => declaredParameters(document, operation)),
  );
  const isSecret = (key: string, value: Json) => {
    const name = addedParameter(key) ?? key;
    const holdsIn = (location?: string) => holdsSecret([name, ...splitName(name).slice(-1)], value, location);
    // The query is where the most names count as secrets, so nearly every entry is cleared without the document.
    if (!holdsIn('query')) return false;
    if (name !== key) return true;
    const named = parameters().filter((parameter) => isSameName(parameter.name, name));
    return named.length > 0 ? named.some(({ location }) => holdsIn(location)) : holdsIn();
  };
  const message = `This looks like a credential, and no export, link or share may hold one. If it goes in a header or the query, declare it under \`auth\` instead. Otherwise write \`${WITHHELD}\` here, and put the real value in where the server runs.`;
  const problems = writtenPins(chosen).flatMap(({ key, pin, path }) =>
    pin.kind === 'fixed' && isSecret(key, pin.value) ? { path, message } : [],
  );
  if (problems.length > 0) throw new SettingsError(problems);
}

/** A server sends a fixed value as it stands, so whoever runs it must know of each that is still to be filled in. */
export function unfilledValues(settings: Settings): string[] {
  return writtenPins(settings)
    .filter(({ pin }) => pin.kind === 'fixed' && JSON.stringify(pin.value).includes(`"${WITHHELD}"`))
    .map(
      ({ path }) =>
        `${quoted(path.join('.'))} says \`${WITHHELD}\`, which calls would send. Put the real value in where the server runs.`,
    );
}

function cleanSettings(settings: Settings, found: Removed): Settings {
  const { headers, serverVariables, auth, operations } = settings;
  const withCleanUrl = <T extends { baseUrl?: string }>(chosen: T): T =>
    chosen.baseUrl ? { ...chosen, baseUrl: withoutUrlSecrets(chosen.baseUrl, found) } : { ...chosen };
  const cleaned = withCleanUrl(settings);
  for (const [name, value] of Object.entries(headers ?? {})) {
    if (value && (isSecretUrl(value) || looksLikeCredential(name, { onWire: true, value }))) found.headers.add(name);
  }
  if (found.headers.size > 0) {
    cleaned.headers = filterValues(headers ?? {}, (_, name) => !found.headers.has(name));
    if (Object.keys(cleaned.headers).length === 0) delete cleaned.headers;
  }
  if (serverVariables) {
    cleaned.serverVariables = mapValues(serverVariables, (value, name) => withoutVariableSecret(name, value, found));
  }
  if (auth) {
    const urls = /(?<=^(?:oauth2[\w-]*|openid):|^oauth2-(?:code|device):\S+ )\S+/g;
    cleaned.auth = mapValues(auth, (form) =>
      form.replace(urls, (url) => withoutUrlSecrets(url, found, found.oauthQuery)),
    );
  }
  if (operations) cleaned.operations = mapValues(operations, withCleanUrl);
  return cleaned;
}

const quoted = (name: string) => `\`${oneLine(name, 80).replaceAll('`', "'")}\``;
const schemeNameFor = (name: string) => name.replace(/[^\w.-]/g, '_').slice(0, 64);

/**
 * Declares under `auth` the headers and query values that the requests carried, so that each has a credential variable.
 * A scheme goes with every request, so a query value gets one only where all of them go to one origin.
 */
function declareSchemes(document: Document, chosen: Settings, cleaned: Settings, found: Removed): string[] {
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

function notesOn({ userinfo, oauthQuery, variables }: Removed): string[] {
  const password =
    'A user and password in a URL were left out. Toolwright never sends those: if the API needs them, declare `basic` under `auth`.';
  const inOAuthUrl = (name: string) =>
    `${quoted(name)} in an OAuth URL looks like a credential and was left out. Give it as the scheme's client secret or token.`;
  const inVariable = (name: string) =>
    `${quoted(name)} is a server variable that looks like a credential, so it says ${WITHHELD}. Set it under \`serverVariables\` where the server runs.`;
  return [...(userinfo ? [password] : []), ...[...oauthQuery].map(inOAuthUrl), ...[...variables].map(inVariable)];
}

/** `notes` say what was withheld and how to supply it. */
export function withholdSecrets(document: Document, chosen: Settings, found = new Removed()) {
  const cleanDocument = withoutDocumentSecrets(document, found);
  const settings = cleanSettings(chosen, found);
  const notes = [...declareSchemes(document, chosen, settings, found), ...notesOn(found)];
  return { document: cleanDocument, settings, notes };
}

function unlessBroken(error: unknown): undefined {
  if (!(error instanceof DocumentError)) throw error;
}

/**
 * The same for a document's text, in which only the credentials change. A broken document may be shared, to be repaired.
 * Throws SettingsError for a fixed credential, and DocumentError for one that cannot be taken out of the text.
 */
export async function withholdSecretsInText(written: string, chosen: Settings, given: OverlayText[] = []) {
  // Undefined for a text that cannot be parsed.
  const isClean = async (text: string) => {
    const parsed = await parseText(text).catch(unlessBroken);
    return parsed && withoutDocumentSecrets(objectOf(parsed.value), new Removed()) === objectOf(parsed.value);
  };
  const found = new Removed();
  const wasClean = await isClean(written);
  const text = wasClean ? written : withoutTextSecrets(written, found, wasClean === undefined);
  if (wasClean === false && !(await isClean(text))) {
    throw new DocumentError('syntax', "A server's or an OAuth URL holds a credential. Take it out, and share again.");
  }
  // Loading is slow, and only a credential or a fixed value needs it.
  const isPlain = text === written && JSON.stringify(cleanSettings(chosen, found)) === JSON.stringify(chosen);
  if (isPlain && writtenPins(chosen).length + given.length === 0) return { text, settings: chosen, notes: [] };
  const load = (source: string) =>
    loadDocument(source, { overlays: given, reportsOverlayErrors: true }).catch(unlessBroken);
  const loaded = await load(written);
  const document = loaded?.document ?? {};
  refuseFixedSecrets(document, chosen);
  const { overlaid } = loaded ?? (await load('openapi: 3.1.0')) ?? {};
  const unread = (overlay: OverlayText): Overlay => ({ ...overlay, fields: {}, actions: [] });
  const overlays = (overlaid?.overlays ?? given.map(unread)).map((overlay) => ({
    name: overlay.name,
    text: withoutOverlaySecrets(overlay, found).text,
  }));
  const { settings, notes } = withholdSecrets(document, chosen, found);
  return { text, settings, notes, overlays: overlays.length > 0 ? overlays : undefined };
}
