import { objectOf, textOf } from '../../../lib/base/json.ts';
import { versionOf } from '../../../lib/document/formats.ts';
import { actionsBetween } from '../../../lib/document/overlay/from-edits.ts';
import { parseText } from '../../../lib/document/parse.ts';
import { yamlText } from '../../../lib/export/quoting.ts';

/** The overlay that turns the text as it was opened into the present one. */
export async function overlayOfEdits(original: string, edited: string): Promise<string> {
  const read = async (text: string) => {
    const { value } = await parseText(text);
    versionOf(value);
    return objectOf(value);
  };
  const before = await read(original).catch(() => {
    throw new Error('The text that was opened is no readable document, so no overlay could apply to it.');
  });
  const actions = actionsBetween(before, await read(edited));
  if (actions.length === 0) throw new Error('Your edits changed no value, only layout or comments.');
  const title = `Corrections to ${textOf(objectOf(before.info).title) ?? 'the API'}`;
  return yamlText({ overlay: '1.1.0', info: { title, version: '1.0.0' }, actions });
}
