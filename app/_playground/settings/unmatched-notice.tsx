import { type Json, mapValues, objectOf } from '../../../lib/base/json.ts';
import type { Unmatched } from '../../../lib/mapping/catalog.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { setSettings, usePlayground, withoutBlanks } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { Prose } from '../ui/prose.tsx';

/** `holder` with the entry, an item of a list or a key of a map at the end of `path`, renamed or removed. */
function withEntryReplaced(
  holder: Json | undefined,
  [key, ...rest]: Unmatched['path'],
  entry: string,
  to: string[],
): Json {
  if (Array.isArray(holder)) return [...new Set(holder.flatMap((item) => (item === entry ? to : [item])))];
  const map = objectOf(holder);
  if (rest.length > 0) {
    return withoutBlanks(
      mapValues(map, (value, name) => (name === key ? withEntryReplaced(value, rest, entry, to) : value)),
    );
  }
  return Object.fromEntries(
    Object.entries(map).flatMap(([name, value]) => (name === entry ? to : [name]).map((each) => [each, value])),
  );
}

function valueAt(settings: Settings, path: Unmatched['path']): unknown {
  return path.reduce<unknown>((holder, key) => objectOf(holder)[key], settings);
}

/** A restriction that matches nothing, with buttons to replace or remove it. */
export function UnmatchedNotice({ unmatched, className }: { unmatched: Unmatched; className?: string }) {
  const { path, entry, message, successor } = unmatched;
  const settings = usePlayground((state) => state.settings);
  const replaceWith = (...to: string[]) =>
    setSettings(withEntryReplaced(settings as Json, path, entry, to) as Settings);
  // Renaming a key to one that is there would drop the value of either.
  const canRename = successor && valueAt(settings, [...path.slice(0, -1), successor]) === undefined;
  return (
    <Notice
      tone="bad"
      title={<Prose text={`An entry of \`${path.slice(0, -1).join('.')}\` would stop a server`} />}
      className={className}
      actions={
        <>
          {canRename && (
            <Button small className="max-w-full" onClick={() => replaceWith(successor)}>
              <span className="truncate">Use {successor}</span>
            </Button>
          )}
          <Button small onClick={() => replaceWith()}>
            Remove the entry
          </Button>
        </>
      }
    >
      {message}
    </Notice>
  );
}
