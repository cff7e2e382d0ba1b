'use client';

import './worker/no-eval.ts';
import { useTheme } from 'next-themes';
import { type ReactNode, useEffect } from 'react';
import { Toaster } from 'sonner';
import { useIsRefused } from './apis/autosave.ts';
import { followTicks } from './curate/ticks.ts';
import { Header } from './shell/header.tsx';
import { lazyPart } from './shell/lazy-part.tsx';
import { PaneSwitch } from './shell/pane-switch.tsx';
import { Panes } from './shell/panes.tsx';
import { prefetchOnceInUse } from './shell/prefetch.ts';
import { listenForUndo } from './shell/undo.tsx';
import { DropZone } from './start/drop-zone.tsx';
import { startDrafts } from './state/drafts.ts';
import { followTyped } from './state/edits.ts';
import { keepLaunchToken } from './state/launch-token.ts';
import { usePlayground } from './state/store.ts';
import { startSync } from './state/sync.ts';
import { refusedEdit } from './state/typed.ts';

const ApiNotices = lazyPart(() => import('./apis/notices.tsx'));
const RefusedEdit = lazyPart(() => import('./settings/refused-edit.tsx'));

export function Playground({ children }: { children?: ReactNode }) {
  const { resolvedTheme } = useTheme();
  const hasOverlays = usePlayground((state) => state.overlays.length > 0);
  const refused = usePlayground((state) => refusedEdit(state)?.field);
  const isAsking = usePlayground(({ arrival }) => Boolean(arrival?.candidates ?? arrival?.wanted));
  const hasUnsaved = useIsRefused();
  useEffect(startSync, []);
  useEffect(followTyped, []);
  useEffect(listenForUndo, []);
  useEffect(followTicks, []);
  useEffect(prefetchOnceInUse, []);
  useEffect(keepLaunchToken, []);
  useEffect(startDrafts, []);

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
