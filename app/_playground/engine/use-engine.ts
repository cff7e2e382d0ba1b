import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { isCodeMissing, serverIsBack } from '../state/outage.ts';
import { usePlayground } from '../state/store.ts';
import { inPageWords } from '../ui/page-wording.ts';
import { isAbort } from '../ui/toast.ts';
import { type Engine, engine } from './engine.ts';

interface Answer<T> {
  /** The latest answer. It stays while a newer one is on its way, so that nothing flickers. */
  value?: T;
  error?: string;
  /** Whether it answers the present arguments. */
  fresh: boolean;
}

/**
 * Calls a worker method, and again whenever the arguments or (unless `once`) the preview change.
 * Without arguments it makes no call. Calls run one at a time, and one that is outdated before it starts is skipped.
 */
export function useEngine<Name extends keyof Engine>(
  name: Name,
  args: Parameters<Engine[Name]> | undefined,
  { once = false } = {},
): Answer<Awaited<ReturnType<Engine[Name]>>> {
  type Value = Awaited<ReturnType<Engine[Name]>>;
  const preview = usePlayground((state) => once || state.overview);
  const callKey = args && JSON.stringify(args);
  const [answer, setAnswer] = useState<{ callKey?: string; value?: Value; error?: string }>({});
  const [attempt, setAttempt] = useState(0);
  const queue = useRef(Promise.resolve());

  // biome-ignore lint/correctness/useExhaustiveDependencies: `callKey` stands for `args`, which is new on every render
  useEffect(() => {
    if (!args || !preview) return;
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      try {
        const ask = engine()[name] as (...args: unknown[]) => Promise<Value>;
        const value = await ask(...args);
        if (wanted) setAnswer({ callKey, value });
      } catch (error) {
        if (!wanted || isAbort(error)) return;
        setAnswer({ callKey, error: inPageWords(messageOf(error)) });
        if (isCodeMissing(messageOf(error))) void serverIsBack().then(() => wanted && setAttempt(attempt + 1));
      }
    });
    return () => {
      wanted = false;
    };
  }, [name, callKey, preview, attempt]);

  return args ? { value: answer.value, error: answer.error, fresh: answer.callKey === callKey } : { fresh: false };
}
