import type { Diagnostic } from '../document/document.ts';
import type { Catalog, Tool } from '../mapping/catalog.ts';
import { compilePatterns } from '../mapping/select.ts';
import type { Role } from '../settings/config.ts';
import { SettingsError, type SettingsProblem } from '../settings/schema.ts';

type Path = SettingsProblem['path'];

/**
 * Warns of each pattern in `roles` that matches no operation. Throws SettingsError for one that does not compile, and
 * for an `exclude` that plainly means a tool and misses it, since the rule would then grant that tool.
 */
export function checkRolePatterns(catalog: Catalog, roles: Role[] = []): Diagnostic[] {
  const entries = roles.flatMap((role, index) =>
    (['include', 'exclude'] as const).flatMap((key) =>
      (role[key] ?? []).map((pattern, at) => ({ key, pattern, path: ['roles', index, key, at] })),
    ),
  );
  return entries.flatMap(({ key, pattern, path }) => {
    if (catalog.operations.some(compileAt(pattern, path))) return [];
    const meant = key === 'exclude' ? meantTool(catalog, pattern) : undefined;
    if (meant) {
      const { rawName, key: route } = meant.operation;
      const message = `\`${pattern}\` matches nothing, so this rule would grant ${meant.name}. Patterns heed case and read the raw name or route: \`${rawName}\` or \`${route}\`.`;
      throw new SettingsError([{ path, message }]);
    }
    const message = `\`${pattern}\` in \`${path.slice(0, -1).join('.')}\` matches nothing.`;
    return [{ severity: 'warning', code: 'unmatched-setting', message, pointer: '' }];
  });
}

function compileAt(pattern: string, path: Path) {
  try {
    return compilePatterns([pattern]);
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    throw new SettingsError(error.problems.map(({ message }) => ({ path, message })));
  }
}

/** The tool that the pattern would match by its listed name, or in another case. */
function meantTool({ tools }: Catalog, pattern: string): Tool | undefined {
  const matches = compilePatterns([pattern.startsWith('re:') ? `re:(?i)${pattern.slice(3)}` : pattern.toLowerCase()]);
  return tools.find(({ name, operation }) =>
    [name, operation.rawName].some((rawName) =>
      matches({ ...operation, rawName: rawName.toLowerCase(), key: operation.key.toLowerCase() }),
    ),
  );
}
