import { type ComponentType, type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { serverIsBack } from '../state/outage.ts';
import { Notice } from '../ui/notice.tsx';
import { showError } from '../ui/toast.ts';
import { Boundary } from './boundary.tsx';

type Load<Props> = () => Promise<{ default: ComponentType<Props> }>;

/**
 * A component whose code is fetched when it is first shown. React's `lazy` remembers a failure for good, and throws it
 * at the whole page. This says what is wrong in the part's own place, and tries again when the server is back.
 */
export function lazyPart<Props extends object>(load: Load<Props>, placeholder?: ReactNode): ComponentType<Props> {
  return (props) => <LazyPart load={load} props={props} placeholder={placeholder} />;
}

/** A dialog has no place of its own, and must not pop up minutes later, so a failure closes it with a toast. */
export function lazyDialog<Props extends { onClose(): void }>(load: Load<Props>): ComponentType<Props> {
  return (props) => <LazyPart load={load} props={props} onClose={props.onClose} />;
}

interface LazyPartProps<Props> {
  load: Load<Props>;
  props: Props;
  placeholder?: ReactNode;
  onClose?(): void;
}

/** By their `load`, so that a part that is shown again is there at once. */
const loaded = new WeakMap<object, unknown>();

function LazyPart<Props extends object>({ load, props, placeholder, onClose }: LazyPartProps<Props>) {
  const [Part, setPart] = useState(() => loaded.get(load) as ComponentType<Props> | undefined);
  const [failure, setFailure] = useState<string>();

  function fail(error: unknown): void {
    setFailure(messageOf(error));
    if (!onClose) return;
    showError(error);
    onClose();
  }
  const onFailedLoad = useEffectEvent(fail);

  useEffect(() => {
    let isMounted = true;
    async function attempt(): Promise<void> {
      try {
        const { default: component } = await load();
        loaded.set(load, component);
        setPart(() => component);
      } catch (error) {
        if (!isMounted) return;
        onFailedLoad(error);
        await serverIsBack();
        if (isMounted) await attempt();
      }
    }
    void attempt();
    return () => {
      isMounted = false;
    };
  }, [load]);

  if (Part) {
    return (
      <Boundary onError={fail}>
        <Part {...props} />
      </Boundary>
    );
  }
  if (!failure) return placeholder;
  return (
    <Notice tone="warn" title="This cannot be shown yet" className="m-2">
      {failure}
    </Notice>
  );
}
