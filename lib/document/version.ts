import { isObject, objectOf, textOf } from '../base/json.ts';
import { DocumentError } from './document.ts';
import { foreignValueError } from './foreign-formats.ts';

export interface Version {
  /** As written, with at least a minor part. */
  declared: string;
  /** `major.minor.patch`. */
  full: string;
  isSwagger: boolean;
}

/** The number decides, whichever of the two fields holds it. Throws unless the value is a document we can read. */
export function versionOf(value: unknown): Version {
  const root = objectOf(value);
  const written = textOf(root.openapi) ?? textOf(root.swagger);
  if (written === undefined) throw foreignValueError(root) ?? new DocumentError('not-openapi', whyNot(value));
  const [, major, minor = '0', patch] = /^\s*v?([23])(?:\.(\d+))?(?:\.(\d+))?(?!\d)/i.exec(written) ?? [];
  if (!major) {
    const message = `Version "${written.slice(0, 20)}" is not supported. Use Swagger 2.0, or OpenAPI 3.0, 3.1 or 3.2.`;
    throw new DocumentError('unsupported-version', message);
  }
  const full = `${major}.${minor}.${patch ?? 0}`;
  return { declared: patch ? full : `${major}.${minor}`, full, isSwagger: major === '2' };
}

function whyNot(value: unknown): string {
  if (value === null || value === undefined) return 'The document is empty.';
  if (isObject(value) && value.paths) return 'The document has no version. Add "openapi: 3.1.0" or "swagger: 2.0".';
  if (typeof value === 'string' && /^https?:\/\/\S+$/.test(value)) {
    return 'This is a URL, not a document. Load it as a URL, or paste what it holds.';
  }
  return 'This is not an OpenAPI document: it has no "openapi" or "swagger" field at the top level.';
}
