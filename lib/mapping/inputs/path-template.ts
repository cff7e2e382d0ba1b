import { type JsonObject, listOf, textOf } from '../../base/json.ts';
import { dereference } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';

// Documents often keep their router's spelling of a placeholder, where OpenAPI knows only `{name}`.

const MAY_BE_FOREIGN = /[:=*?<]/;
const PLACEHOLDER =
  /\{(?<stars>\*{0,2})(?<braced>[\w.-]+)(?<rule>[:=?](?:[^{}]|\{[\d,]*\})*)?\}|(?<=\/):(?<colon>\w+)|<(?:(?<converter>\w+):)?(?<angled>\w+)>/g;

function pathParameterNames(document: Document, owners: JsonObject[]): Set<string | undefined> {
  const parameters = owners.flatMap((owner) => listOf(owner.parameters)).map((each) => dereference(document, each));
  return new Set(parameters.filter((each) => each?.value.in === 'path').map((each) => textOf(each?.value.name)));
}

/** The path with each declared parameter as `{name}`, or as `{name+}` where the router lets it span segments. */
export function standardTemplate(document: Document, path: string, owners: JsonObject[]): string {
  if (!MAY_BE_FOREIGN.test(path)) return path;
  const declared = pathParameterNames(document, owners);
  return path.replace(PLACEHOLDER, (written, ...rest) => {
    const { stars, braced, rule = '', colon, converter, angled } = rest.at(-1) as Record<string, string | undefined>;
    const name = braced ?? colon ?? angled;
    if (!declared.has(name) || (braced && declared.has(written.slice(1, -1)))) return written;
    const spans = stars || rule === ':path' || converter === 'path' || /^=.*(\/|\*\*)/.test(rule);
    return `{${name}${spans ? '+' : ''}}`;
  });
}

/** The placeholder that is a path's whole last segment, and the path without it. A final slash stays. */
export function lastPlaceholder(path: string): { name: string; shorter: string } | undefined {
  const found = /\/\{([^{}/]+)\}(\/?)$/.exec(path);
  return found?.[1] ? { name: found[1], shorter: path.slice(0, found.index) + found[2] || '/' } : undefined;
}

/** The shape that a gRPC template gives a value: `projects/*` for `{name=projects/*}`. */
export function resourceShape(writtenPath: string, name: string): string | undefined {
  const start = writtenPath.indexOf(`{${name}=`);
  const shape = start < 0 ? '' : writtenPath.slice(start + name.length + 2, writtenPath.indexOf('}', start));
  return /\w/.test(shape) ? shape : undefined;
}
