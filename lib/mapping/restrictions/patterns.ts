import { RE2JS } from 're2js';
import { messageOf } from '../../base/errors.ts';
import { SettingsError } from '../../settings/schema.ts';

/** RE2 runs in linear time, which matters because patterns come from strangers. */
export function compileRe2(pattern: string, setting: (string | number)[]): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    const cause = messageOf(error);
    throw new SettingsError([{ path: setting, message: `\`${pattern}\` is not an RE2 pattern (${cause}).` }]);
  }
}

/** `*` is any run of characters and `?` is one; the whole text must match. */
export function compileGlob(glob: string): RE2JS {
  const pieces = glob.split(/([*?])/).map((piece) => (piece === '*' ? '.*' : piece === '?' ? '.' : RE2JS.quote(piece)));
  return RE2JS.compile(pieces.join(''), RE2JS.DOTALL);
}
