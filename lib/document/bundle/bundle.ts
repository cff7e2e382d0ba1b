import { copyOf, isObject, type Json, type JsonObject, objectOf, put, textOf } from '../../base/json.ts';
import { keysOf, type Located, valueAt } from '../../base/pointer.ts';
import { parseUrl } from '../../base/url.ts';
import { type Document, DocumentError, type LoadContext } from '../document.ts';
import { MAX_DEPTH } from '../limits.ts';
import { indexSubtypes } from '../subtypes.ts';
import { createCopyMeter } from '../survey.ts';
import {
  type Address,
  addressOf,
  createPlacements,
  findTarget,
  keyOf,
  type Placements,
  referenceTo,
} from './placements.ts';
import { createSources, type Sources } from './sources.ts';
import { type Findings, type Reference, valueIn, walk } from './walk.ts';

interface BundleOptions extends LoadContext {
  isSwagger: boolean;
}

interface Bundler extends Findings {
  document: Document;
  options: BundleOptions;
  rootFile: string;
  sources: Sources;
  placements: Placements;
  /** References whose target takes their place. They go first, so that the author's own names for components hold. */
  replaced: Reference[];
  /** References that stay, and point at a component. */
  repointed: Reference[];
  countCopy(value: Json): Json;
}

/** Brings the targets of references into the document, in place, until every reference is a local pointer. */
export async function bundle(document: Document, options: BundleOptions): Promise<void> {
  const rootFile = addressOf(options.location ?? new URL('file:///openapi')).file;
  const placements = createPlacements(document, options.isSwagger);
  // OpenAPI 3.2's `$self` is another name for the main file.
  const self = parseUrl(textOf(document.$self) ?? '', rootFile);
  for (const file of [rootFile, self ? addressOf(self).file : rootFile]) placements.add({ file, fragment: '' }, '');
  const sources = createSources({ file: rootFile, value: document }, options);
  const bundler: Bundler = {
    document,
    options,
    rootFile,
    placements,
    sources,
    replaced: [],
    repointed: [],
    countCopy: createCopyMeter(sources.size),
    seen: new Set(),
    reference: (found) => (isReplaced(found, placements) ? bundler.replaced : bundler.repointed).push(found),
    identifier: (url, pointer) => placements.add(addressOf(new URL(url)), pointer),
  };
  const origin = { file: rootFile, copied: [] };
  walk({ holder: [document], key: 0, pointer: '', depth: 1, kind: 'document', origin }, bundler);
  while (bundler.replaced.length + bundler.repointed.length > 0) {
    const replacing = bundler.replaced.length > 0;
    const round = (replacing ? bundler.replaced : bundler.repointed).splice(0);
    const open = round.filter((reference) => !pointAtPlaced(reference, bundler));
    await sources.load(open.flatMap((reference) => fileAddress(reference)?.file ?? []));
    for (const reference of open) bringIn(reference, replacing, bundler);
  }
}

/** The target is copied in place for kinds that have no components, and for a component that is only a reference. */
function isReplaced(reference: Reference, placements: Placements): boolean {
  const section = placements.sectionOf(reference.kind);
  const { pointer } = reference;
  if (!section) return true;
  return (
    pointer.slice(0, pointer.lastIndexOf('/')) === section && Object.keys(objectOf(valueIn(reference))).length === 1
  );
}

function fileAddress({ written, origin }: Reference): Address | undefined {
  const url = parseUrl(written, origin.file);
  return url && addressOf(url);
}

/** Points a reference at its target if that is already in the bundle. Returns whether it needs no more work. */
function pointAtPlaced(reference: Reference, bundler: Bundler): boolean {
  const { placements, document, rootFile } = bundler;
  const { written, origin, kind } = reference;
  // Many documents ignore their own `$id`s, so the file is tried next.
  const byId = origin.id ? parseUrl(written, origin.id) : undefined;
  const placedById = byId && placements.find(addressOf(byId));
  if (placedById !== undefined && valueAt(document, placedById) !== undefined)
    return repoint(reference, referenceTo(placedById));
  const address = fileAddress(reference);
  if (!address || (address.file !== rootFile && !placements.sectionOf(kind))) return false;
  const placed = placements.find(address);
  const isLocal = origin.file === rootFile && written.startsWith('#/');
  // Mapping reports a local pointer that dangles.
  if (placed === undefined) return isLocal && !findTarget(document, address.fragment);
  if (placed === '' || (placed === reference.pointer && !isLocal)) return false;
  if (valueAt(document, placed) === undefined) return isLocal;
  searchTarget(placed, address.file, reference, bundler);
  return (isLocal && placed === address.fragment) || repoint(reference, referenceTo(placed));
}

/** A target may stand where the walk did not look, such as in an extension. */
function searchTarget(pointer: string, file: string, { kind }: Reference, bundler: Bundler): void {
  const keys = keysOf(pointer);
  const holder = valueAt(bundler.document, pointer.slice(0, pointer.lastIndexOf('/'))) as JsonObject;
  const key = keys.at(-1);
  if (key !== undefined)
    walk({ holder, key, pointer, depth: keys.length, kind, origin: { file, copied: [] } }, bundler);
}

function repoint(reference: Reference, target: string): true {
  const value = valueIn(reference);
  if (isObject(value)) value.$ref = target;
  else put(reference.holder as JsonObject, String(reference.key), target);
  return true;
}

function bringIn(reference: Reference, replacing: boolean, bundler: Bundler): void {
  // An earlier reference of this round may have brought the same target.
  if (pointAtPlaced(reference, bundler)) return;
  const written = fileAddress(reference);
  const source = (written && bundler.sources.get(written.file)) ?? { problem: 'It is not a valid URL.' };
  const target = written && 'value' in source ? findTarget(source.value, written.fragment) : undefined;
  if (!written || !target || target.value === bundler.document) {
    const absence = target ? 'It names the whole document.' : 'The file has nothing by that name.';
    const problem = 'problem' in source ? source.problem : absence;
    reportMissing(reference, written, problem, bundler);
    return;
  }
  const address = { file: written.file, fragment: target.pointer };
  const { copied } = reference.origin;
  if (copied.length > MAX_DEPTH)
    throw new DocumentError('too-deep', `Over ${MAX_DEPTH} references lead one to another.`);
  if (!replacing) repoint(reference, referenceTo(addComponent(address, target.value, reference, bundler)));
  else if (copied.includes(keyOf(address))) reportMissing(reference, written, 'It contains itself.', bundler);
  else replace(reference, address, target, bundler);
  if (reference.kind === 'schema' && objectOf(target.value).discriminator && 'value' in source) {
    addSubtypes(address, objectOf(source.value), reference, bundler);
  }
}

function addComponent(address: Address, value: Json, { kind }: Reference, bundler: Bundler): string {
  const known = bundler.placements.find(address);
  if (known !== undefined && valueAt(bundler.document, known) !== undefined) return known;
  const copy = copyOf(bundler.countCopy(value));
  const place = bundler.placements.create(address, bundler.placements.sectionOf(kind) as string);
  put(place.holder, String(place.key), copy);
  walk({ ...place, kind, origin: { file: address.file, copied: [] } }, bundler);
  return place.pointer;
}

function addSubtypes({ file, fragment }: Address, content: JsonObject, reference: Reference, bundler: Bundler): void {
  for (const pointer of indexSubtypes(content, fragment.slice(0, fragment.lastIndexOf('/')))(fragment)) {
    // A stand-in reference, in no document, makes the next round bring the subtype in.
    const written = file + referenceTo(pointer);
    bundler.repointed.push({
      ...reference,
      holder: {},
      key: 'subtype',
      pointer: `${reference.pointer}/allOf`,
      written,
    });
  }
}

function replace(reference: Reference, address: Address, target: Located, bundler: Bundler): void {
  const node = valueIn(reference) as JsonObject;
  const copy = copyOf(bundler.countCopy(target.value));
  if (isObject(copy)) {
    // The node itself stays, since queued references point into its other fields, which override the target's.
    delete node.$ref;
    for (const [key, value] of Object.entries(copy)) if (!Object.hasOwn(node, key)) put(node, key, value);
    bundler.seen.delete(node);
  } else put(reference.holder as JsonObject, String(reference.key), copy);
  bundler.placements.add(address, reference.pointer);
  walk({ ...reference, origin: { file: address.file, copied: [...reference.origin.copied, keyOf(address)] } }, bundler);
}

/** Reports a reference that cannot be followed. It stays in place, so that only what uses it fails. */
function reportMissing(reference: Reference, address: Address | undefined, problem: string, bundler: Bundler): void {
  const { written, origin, pointer } = reference;
  const { sources, rootFile, document } = bundler;
  const isInPart = origin.file !== rootFile;
  const subject = `"${written}"${isInPart ? ` in ${sources.nameOf(origin.file)}` : ''}`;
  if (isInPart && written.startsWith('#/') && address && findTarget(document, address.fragment)) {
    const message = `${subject} is not in that file, so it was read from the main one.`;
    bundler.options.diagnostics.push({ severity: 'warning', code: 'reference-to-main-file', message, pointer });
    return;
  }
  // As written, it would now be read against the main file.
  if (isInPart && address)
    repoint(reference, keyOf({ ...address, file: sources.nameOf(address.file) }).replace(/#$/, ''));
  const message = `The reference ${subject} could not be followed. ${problem}`;
  // A discriminator's mapping only labels schemas that are usually listed beside it.
  const value = valueIn(reference);
  bundler.options.diagnostics.push({
    severity: isObject(value) ? 'error' : 'warning',
    code: 'missing-reference',
    message,
    pointer,
    reference: textOf(isObject(value) ? value.$ref : value),
  });
}
