import type { Diagnostic } from '../document/document.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { compilePatterns } from '../mapping/restrictions/patterns.ts';
import { UnmatchedError, unmatchedExclusions } from '../mapping/restrictions/unmatched.ts';
import { wasExported } from '../mapping/restrictions/usage.ts';
import type { Role } from '../settings/config.ts';
import { SettingsError } from '../settings/schema.ts';

/**
 * Holds a role's patterns to the rule for a source's: throws SettingsError for one that does not compile and for a
 * mistaken `exclude`, and warns of any other that matches nothing.
 */
export function checkRolePatterns(catalog: Catalog, roles: Role[] = [], earlier?: Catalog): Diagnostic[] {
  const { document, operations } = catalog;
  const entries = roles.flatMap((role, index) =>
    (['include', 'exclude'] as const).flatMap((key) =>
      (role[key] ?? []).map((entry, at) => ({ key, entry, path: ['roles', index, key, at] })),
    ),
  );
  const unmatched = entries.filter(({ key, entry, path }) => {
    try {
      return !operations.some(compilePatterns([entry], operations, key)) && !wasExported(document, 'exclude', entry);
    } catch (error) {
      if (!(error instanceof SettingsError)) throw error;
      throw new SettingsError(error.problems.map(({ message }) => ({ path, message })));
    }
  });
  const exclusions = unmatched.filter(({ key }) => key === 'exclude');
  const mistakes = unmatchedExclusions(catalog, exclusions, earlier).filter(
    (each) => !catalog.lock?.wasReviewed(each, catalog),
  );
  if (mistakes.length > 0) throw new UnmatchedError(mistakes);
  return unmatched.map(({ entry, path }) => {
    const message = `\`${entry}\` in \`${path.slice(0, -1).join('.')}\` matches nothing.`;
    return { severity: 'warning', code: 'unmatched-setting', message, pointer: '' };
  });
}
