'use client';

import clsx from 'clsx';
import { useTheme } from 'next-themes';
import { type ReactNode, useEffect } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { Toaster } from 'sonner';
import { ToolsPane } from './curate/tools-pane.tsx';
import { Header } from './shell/header.tsx';
import { Inspector } from './shell/inspector.tsx';
import { PaneSwitch } from './shell/pane-switch.tsx';
import { listenForUndo } from './shell/undo.tsx';
import { DocumentPane } from './source/document-pane.tsx';
import { DropZone } from './start/drop-zone.tsx';
import { restoreDraft } from './state/drafts.ts';
import { keepLaunchToken } from './state/launch-token.ts';
import { usePlayground } from './state/store.ts';
import { startSync } from './state/sync.ts';
import { showError } from './ui/toast.ts';

const SEPARATOR = 'w-px bg-line data-[separator=active]:bg-accent data-[separator=hover]:bg-accent max-lg:hidden';

export function Playground({ children }: { children?: ReactNode }) {
  const pane = usePlayground((state) => state.pane);
  const { resolvedTheme } = useTheme();
  useEffect(startSync, []);
  useEffect(listenForUndo, []);
  useEffect(() => {
    keepLaunchToken();
    restoreDraft().catch(showError);
  }, []);

  return (
    <div className="flex h-dvh flex-col overflow-hidden">
      <Header />
      <main
        className={clsx(
          'min-h-0 flex-1 max-lg:**:data-panel:hidden!',
          pane === 'document' && 'max-lg:[&_#document]:flex!',
          pane === 'tools' && 'max-lg:[&_#tools]:flex!',
          pane === 'inspector' && 'max-lg:[&_#inspector]:flex!',
        )}
      >
        <Group>
          <Panel id="document" defaultSize="28%" minSize="16%">
            <DocumentPane />
          </Panel>
          <Separator aria-label="Resize the document" className={SEPARATOR} />
          <Panel id="tools" defaultSize="30%" minSize="22%">
            <ToolsPane />
          </Panel>
          <Separator aria-label="Resize the tool list" className={SEPARATOR} />
          <Panel id="inspector" defaultSize="42%" minSize="28%">
            <Inspector />
          </Panel>
        </Group>
      </main>
      <PaneSwitch />
      <DropZone />
      <Toaster
        position="bottom-left"
        mobileOffset={{ bottom: 60 }}
        closeButton
        theme={resolvedTheme === 'dark' ? 'dark' : 'light'}
        style={{ fontFamily: 'inherit' }}
      />
      {children}
    </div>
  );
}
