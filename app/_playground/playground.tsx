'use client';

import './worker/no-eval.ts';
import { useTheme } from 'next-themes';
import { type ReactNode, useEffect } from 'react';
import { Toaster } from 'sonner';
import { useUnsaved } from './apis/autosave.ts';
import { followTicks } from './changes/follow-ticks.ts';
import { Header } from './shell/header.tsx';
import { lazyPart } from './shell/lazy-part.tsx';
import { PaneSwitch } from './shell/pane-switch.tsx';
import { Panes } from './shell/panes.tsx';
import { prefetchOnceInUse } from './shell/prefetch.ts';
import { listenForUndo } from './shell/undo.tsx';
import { DropZone } from './start/drop-zone.tsx';
import { restoreDraft } from './state/drafts.ts';
import { keepLaunchToken } from './state/launch-token.ts';
import { usePlayground } from './state/store.ts';
import { startSync } from './state/sync.ts';
import { refusedEdit } from './state/typed.ts';
import { keepTyped } from './state/typed-storage.ts';
import { showError } from './ui/toast.ts';

const ApiNotices = lazyPart(() => import('./apis/notices.tsx'));
const RefusedEdit = lazyPart(() => import('./settings/refused-edit.tsx'));

export function Playground({ children }: { children?: ReactNode }) {
  const { resolvedTheme } = useTheme();
  const hasOverlays = usePlayground((state) => state.overlays.length > 0);
  const refused = usePlayground((state) => refusedEdit(state)?.field);
  const isAsking = usePlayground(({ arrival }) => Boolean(arrival?.candidates ?? arrival?.wanted));
  const hasUnsaved = useUnsaved(({ saves }) => Object.keys(saves).length > 0);
  useEffect(startSync, []);
  useEffect(keepTyped, []);
  useEffect(listenForUndo, []);
  useEffect(followTicks, []);
  useEffect(prefetchOnceInUse, []);
  useEffect(() => {
    keepLaunchToken();
    restoreDraft().catch(showError);
  }, []);

  return (
    <div className="flex h-dvh flex-col overflow-hidden">
      <Header />
      {(isAsking || hasUnsaved) && <ApiNotices />}
      <Panes />
      {refused && <RefusedEdit field={refused} />}
      <PaneSwitch />
      <DropZone />
      <Toaster
        // On the left a toast would cover the overlays, just as a new version shows their problems.
        position={hasOverlays ? 'bottom-center' : 'bottom-left'}
        mobileOffset={{ bottom: 60 }}
        closeButton
        theme={resolvedTheme === 'dark' ? 'dark' : 'light'}
        style={{ fontFamily: 'inherit' }}
      />
      {children}
    </div>
  );
}
