import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { usePlayground } from '../state/store.ts';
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
 * Asks the worker, and again whenever the arguments or (unless `once`) the preview change.
 * Without arguments it asks nothing. One question is under way at a time, and overtaken ones are never asked.
 */
export function useEngine<Name extends keyof Engine>(
  name: Name,
  args: Parameters<Engine[Name]> | undefined,
  { once = false } = {},
): Answer<Awaited<ReturnType<Engine[Name]>>> {
  type Value = Awaited<ReturnType<Engine[Name]>>;
  const preview = usePlayground((state) => once || state.overview);
  const question = args && JSON.stringify(args);
  const [answer, setAnswer] = useState<{ question?: string; value?: Value; error?: string }>({});
  const queue = useRef(Promise.resolve());

  // biome-ignore lint/correctness/useExhaustiveDependencies: `question` stands for `args`, which is new on every render
  useEffect(() => {
    if (!args || !preview) return;
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      try {
        const ask = engine()[name] as (...args: unknown[]) => Promise<Value>;
        const value = await ask(...args);
        if (wanted) setAnswer({ question, value });
      } catch (error) {
        if (wanted && !isAbort(error)) setAnswer({ question, error: messageOf(error) });
      }
    });
    return () => {
      wanted = false;
    };
  }, [name, question, preview]);

  return args ? { value: answer.value, error: answer.error, fresh: answer.question === question } : { fresh: false };
}
