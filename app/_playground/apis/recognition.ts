/** Whether a document is a new version of a stored API. A wrong yes would give it another API's settings and server. */
import { matchOperations, type OperationIdentity } from '../../../lib/mapping/matching/match-operations.ts';

/** What is kept of a document to recognise its next version. */
export interface Signature {
  title: string;
  hosts: string[];
  operations: OperationIdentity[];
}

export interface Likeness {
  /** How many of the stored API's operations the document has. */
  shared: number;
  verdict: 'same' | 'unsure' | 'other';
}

export interface Known {
  id: string;
  signature: Signature;
  /** Whether a document may join it without a question. */
  isTrusted: boolean;
}

/** Routes that frameworks and habit give to APIs that have nothing to do with each other. */
const COMMONPLACE =
  /^\S+ (\/(api|v\d+|auth))*\/?((health|ready|live)\w*(\/\w+)?|ping|status|version|info|metrics|docs|openapi\S*|actuator\S*|token|login|logout|register|refresh|(users\/)?me)?\/?$/i;
/** What frameworks call an API whose author gave no title. */
const DEFAULT_TITLE =
  /^((fast|ninja|litestar|my|rest|web) ?)?(api)?$|^(openapi|swagger|api) (definition|documentation|ui)$/i;

const isTelling = ({ key }: OperationIdentity) => !COMMONPLACE.test(key);

export function likeness(stored: Signature, opened: Signature): Likeness {
  const { matches } = matchOperations(stored.operations, opened.operations);
  const isNamedAlike = stored.title === opened.title && !DEFAULT_TITLE.test(stored.title);
  // An id such as `create` on another route says little, unless the title agrees.
  const shared = matches.filter(({ after, sameRequest }) => isNamedAlike || (sameRequest && isTelling(after))).length;
  const sizes = [stored, opened].map(
    ({ operations }) => operations.filter((one) => isNamedAlike || isTelling(one)).length,
  );
  const [smaller, larger] = [Math.min(...sizes), Math.max(...sizes)];
  const hasMoved =
    stored.hosts.length > 0 && opened.hosts.length > 0 && !stored.hosts.some((host) => opened.hosts.includes(host));

  // Measured against the smaller, so that an API may double, or be cut down to a bundle's tools.
  const isSame = isNamedAlike
    ? shared >= smaller / 2 && (larger === shared || matches.some(({ after }) => isTelling(after)))
    : shared >= 3 && shared >= smaller * 0.75 && shared >= larger / 3 && !hasMoved;
  const moved = matches.filter(({ after }) => isTelling(after)).length;
  const isAllShared = matches.length > 0 && matches.length === stored.operations.length && smaller === 0;
  const mayBeSame = isNamedAlike || isAllShared || (moved > 0 && moved >= smaller * 0.3);
  return { shared: matches.length, verdict: isSame && shared > 0 ? 'same' : mayBeSame ? 'unsure' : 'other' };
}

/** The one API that it surely is, if any, and all that it may be, the likeliest first. Among several, the open one wins. */
export function recogniseAmong(known: Known[], opened: Signature, openId?: string) {
  const candidates = known
    .map(({ id, signature, isTrusted }) => ({
      id,
      isTrusted,
      total: signature.operations.length,
      ...likeness(signature, opened),
    }))
    .filter(({ verdict }) => verdict !== 'other')
    .sort((one, other) => other.shared - one.shared);
  const sure = candidates.filter(({ verdict, isTrusted }) => verdict === 'same' && isTrusted);
  const same = sure.length === 1 ? sure[0] : sure.find(({ id, shared }) => id === openId && shared === sure[0]?.shared);
  return { same: same?.id, candidates: candidates.map(({ id, shared, total }) => ({ id, shared, total })) };
}
