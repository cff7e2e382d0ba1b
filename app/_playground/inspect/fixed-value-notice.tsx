import { useEngine } from '../engine/use-engine.ts';
import { Notice } from '../ui/notice.tsx';

/** Warns of fixed values that the document forbids: one operation's, or those of all the settings. */
export function FixedValueNotice({ operation }: { operation?: string }) {
  const { value: problems = [] } = useEngine('fixedValueProblems', [operation]);
  if (problems.length === 0) return null;
  return (
    <Notice tone="warn" title="The API may refuse every call">
      {problems.join('\n')}
    </Notice>
  );
}
