import { SettingsError } from '../../settings/schema.ts';
import type { Site } from '../context.ts';
import { compileRe2 } from '../restrictions/patterns.ts';

const MAX_RENAMED_LENGTH = 4096;

function compileRule(rule: string, index: number): (name: string) => string | undefined {
  const split = rule.indexOf('=', 1);
  const expression = compileRe2(rule.slice(0, split), ['rename', index]);
  // Odd pieces are groups, written `$1`, `${1}` or `${name}`.
  const pieces = rule
    .slice(split + 1)
    .split(/\$(\d+|\{\w+\})/)
    .map((piece, at) => (at % 2 ? piece.replace(/[{}]/g, '') : piece));
  const groups = pieces.filter((_, at) => at % 2);
  const missing = groups.find((group) =>
    /^\d+$/.test(group) ? Number(group) > expression.groupCount() : !Object.hasOwn(expression.namedGroups(), group),
  );
  if (missing) throw new SettingsError([{ path: ['rename', index], message: `The pattern has no group ${missing}.` }]);

  return (name) => {
    const matcher = expression.matcher(name);
    const group = (key: string) => matcher.group(/^\d+$/.test(key) ? Number(key) : key) ?? '';
    let renamed: string | undefined;
    let end = 0;
    while (matcher.find()) {
      renamed =
        (renamed ?? '') +
        name.slice(end, matcher.start()) +
        pieces.map((piece, at) => (at % 2 ? group(piece) : piece)).join('');
      end = matcher.end();
      if (renamed.length > MAX_RENAMED_LENGTH) {
        throw new SettingsError([
          { path: ['rename', index], message: `The rule makes a name of over ${MAX_RENAMED_LENGTH} characters.` },
        ]);
      }
    }
    return renamed === undefined ? undefined : renamed + name.slice(end);
  };
}

/** Applies each `PATTERN=REPLACEMENT` rule in turn, to every match. */
export function compileRenames(rules: readonly string[], used: Site['used']): (name: string) => string {
  const compiled = rules.map((rule, index) => ({ rule, apply: compileRule(rule, index) }));
  return (rawName) => {
    let name = rawName;
    for (const { rule, apply } of compiled) {
      const renamed = apply(name);
      if (renamed !== undefined) used('rename', rule);
      name = renamed ?? name;
    }
    return name;
  };
}
