import type { Document } from '../../document/document.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { Operation, SkippedOperation } from '../catalog.ts';
import type { Site } from '../context.ts';
import { optOut } from '../vendors/extensions.ts';
import { whyUncheckable } from './pinned-body.ts';
import { OUTLINE_MARK } from './pruned.ts';
import { matchPatterns } from './select.ts';
import { whyUnsupported } from './support.ts';

type Skip = Omit<SkippedOperation, 'operation'>;

function whyNotServed(document: Document, settings: ResolvedSettings, operation: Operation): Skip | undefined {
  const { rules } = settings;
  if (operation.source[OUTLINE_MARK]) {
    return {
      cause: 'filter',
      reason: 'It was left out of this export. Export again from the whole document to serve it.',
    };
  }
  const extension = rules.vendorExtensions ? optOut(document, operation) : undefined;
  if (extension) return { cause: 'opted-out', reason: `The document opts it out with \`${extension}\`.` };
  if (settings.readOnly && !operation.safe) {
    return { cause: 'read-only', reason: `\`readOnly\` is set, and ${operation.method} is not a safe method.` };
  }
  if (operation.deprecated && settings.deprecated !== 'keep') {
    const cause = settings.deprecated === 'skip' ? 'deprecated' : 'unsupported';
    return { cause, reason: 'It is deprecated; `deprecated: keep` keeps it.' };
  }
  if (rules.missingId === 'skip' && !operation.source.operationId) {
    return { cause: 'no-operation-id', reason: 'It has no operationId, which this preset needs.' };
  }
  const unsupported = whyUnsupported(document, rules, operation);
  return unsupported ? { cause: 'unsupported', reason: unsupported } : undefined;
}

/** Gives the reason for which an operation gets no tool, if there is one. */
export function createSelection(
  document: Document,
  settings: ResolvedSettings,
  routes: Operation[],
  used: Site['used'],
) {
  const included = matchPatterns(settings.include, routes, 'include');
  const excluded = matchPatterns(settings.exclude, routes, 'exclude');
  return (operation: Operation): Skip | undefined => {
    const [includes, excludes] = [included(operation), excluded(operation)];
    for (const pattern of includes) used('include', pattern);
    for (const pattern of excludes) used('exclude', pattern);
    if (excludes.length > 0) return { cause: 'filter', reason: `It matches \`${excludes[0]}\` in \`exclude\`.` };
    if (settings.include.length > 0 && includes.length === 0) {
      return { cause: 'filter', reason: 'It matches nothing in `include`.' };
    }
    const skip = whyNotServed(document, settings, operation);
    const unchecked = skip ? undefined : whyUncheckable({ document, settings, operation, used });
    return unchecked ? { cause: 'unsupported', reason: unchecked } : skip;
  };
}
