/** Moves or drops a stale entry. Nothing else in the settings changes, and the given ones are left as they are. */
import { type Json, objectOf, own } from '../base/json.ts';
import type { Settings } from '../settings/schema.ts';
import type { StaleSetting } from './comparison.ts';

export type SettingEntry = Pick<StaleSetting, 'setting' | 'entry' | 'successor' | 'stillUsed'>;

/** The list or map at the end of `path` has `names` in place of the entry. One that is left empty goes too. */
function replaced(holder: Json | undefined, [key, ...rest]: string[], entry: string, names: string[]): Json {
  if (Array.isArray(holder)) return [...new Set(holder.flatMap((item) => (item === entry ? names : [item])))];
  return Object.fromEntries(
    Object.entries(objectOf(holder)).flatMap(([name, value]) => {
      if (key === undefined) return (name === entry ? names : [name]).map((each) => [each, value]);
      if (name !== key) return [[name, value]];
      const inner = replaced(value, rest, entry, names);
      return Object.keys(inner ?? {}).length > 0 ? [[name, inner]] : [];
    }),
  );
}

const holderOf = (settings: Settings, { setting }: SettingEntry) =>
  setting.reduce<Json | undefined>((holder, key) => own(objectOf(holder), key), settings as Json);

/** Not onto a key that is there already, which would lose the value of either. */
export function canMoveSetting(settings: Settings, stale: SettingEntry, to = stale.successor): boolean {
  return to !== undefined && own(objectOf(holderOf(settings, stale)), to) === undefined;
}

/** Gives the settings unchanged if the entry cannot be moved. */
export function moveSetting(settings: Settings, stale: SettingEntry, to = stale.successor): Settings {
  if (to === undefined || !canMoveSetting(settings, stale, to)) return settings;
  return replaced(settings as Json, stale.setting, stale.entry, stale.stillUsed ? [stale.entry, to] : [to]) as Settings;
}

/** An empty `include` serves every operation, so when its last entry goes, `exclude` takes over with `*`. */
export function dropSetting(settings: Settings, { setting, entry }: SettingEntry): Settings {
  const rest = replaced(settings as Json, setting, entry, []) as Settings;
  if (!settings.include?.length || rest.include) return rest;
  return { ...rest, exclude: [...new Set([...(rest.exclude ?? []), '*'])] };
}
