import type { KeyboardEvent } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import { useEngine } from '../engine/use-engine.ts';
import { TABS, type Tab, usePlayground } from '../state/store.ts';
import { Empty } from '../ui/section.tsx';
import { lazyPart } from './lazy-part.tsx';

const PANELS = {
  changes: { label: 'Changes', Content: lazyPart(() => import('../changes/changes-tab.tsx')) },
  tool: { label: 'Tool', Content: lazyPart(() => import('../inspect/tool-tab.tsx')) },
  try: { label: 'Try', Content: lazyPart(() => import('../try/try-tab.tsx')) },
  list: { label: 'tools/list', Content: lazyPart(() => import('../inspect/list-tab.tsx')) },
  context: { label: 'Context', Content: lazyPart(() => import('../inspect/context-tab.tsx')) },
  checks: { label: 'Checks', Content: lazyPart(() => import('../inspect/checks-tab.tsx')) },
  clients: { label: 'Clients', Content: lazyPart(() => import('../inspect/clients-tab.tsx')) },
  settings: { label: 'Settings', Content: lazyPart(() => import('../settings/settings-tab.tsx')) },
} satisfies Record<Tab, unknown>;

/** On a narrow screen the row of tabs scrolls. `scrollIntoView` would also move where the Tab key starts. */
function bringIntoView(trigger: HTMLElement | null): void {
  const row = trigger?.parentElement;
  row?.scrollTo({ left: (trigger?.offsetLeft ?? 0) - row.clientWidth / 2 });
}

function moveAmongTabs(event: KeyboardEvent<HTMLElement>): void {
  const tabs = [...event.currentTarget.children] as HTMLElement[];
  const at = tabs.indexOf(event.target as HTMLElement);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  tabs.at(to)?.focus();
  tabs.at(to)?.click();
}

/** Only the open tab is loaded, rendered or computed. The tabs are not Radix's, which add 10 kB to the first load. */
export function Inspector() {
  const hasReview = usePlayground((state) => state.review !== undefined);
  const tabs = TABS.filter((name) => hasReview || name !== 'changes');
  const tab = usePlayground((state) => (tabs.includes(state.tab) ? state.tab : 'tool'));
  const api = usePlayground((state) => state.overview?.title);
  const hasProblem = usePlayground((state) => state.documentProblem !== undefined);
  const { Content } = PANELS[tab];
  return (
    <section aria-labelledby="inspector-title" className="flex h-full flex-col">
      <h2 id="inspector-title" className="sr-only">
        Inspector
      </h2>
      <div
        role="tablist"
        onKeyDown={moveAmongTabs}
        aria-label="Inspector"
        className="relative flex min-h-10 shrink-0 overflow-x-auto border-b sm:px-2"
      >
        {tabs.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={`inspector-tab-${name}`}
            aria-controls="inspector-panel"
            aria-selected={name === tab}
            tabIndex={name === tab ? 0 : -1}
            onClick={() => usePlayground.setState({ tab: name })}
            ref={name === tab ? bringIntoView : undefined}
            className="relative shrink-0 px-1 font-medium text-muted -outline-offset-4 after:absolute after:inset-x-1.5 after:bottom-0 after:h-0.5 hover:text-ink aria-selected:text-ink aria-selected:after:bg-accent max-sm:grow max-sm:text-xs sm:px-1.5 xl:px-2.5 xl:after:inset-x-2.5"
          >
            {PANELS[name].label}
            {name === 'checks' && <ProblemCount />}
          </button>
        ))}
      </div>
      <div
        key={tab}
        role="tabpanel"
        id="inspector-panel"
        aria-labelledby={`inspector-tab-${tab}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a panel that has no controls
        tabIndex={0}
        // The padding keeps a focused control clear of a bar that floats at the bottom, such as Send's.
        className="@container relative min-h-0 flex-1 scroll-pb-24 overflow-y-auto -outline-offset-2"
      >
        {api === undefined && hasProblem && (
          <Empty title="Nothing to inspect yet">This needs a document that can be read.</Empty>
        )}

        {api !== undefined && <Content key={api} />}
      </div>
    </section>
  );
}

function ProblemCount() {
  const isCounted = usePlayground((state) => state.counted);
  const ofFiles = usePlayground((state) => state.draft?.findings);
  const { value: count } = useEngine('problemCount', isCounted ? [ofFiles] : undefined);
  if (!count) return null;
  // Positioned absolutely and left out of the accessible name, so that the count neither moves nor renames the tab.
  return (
    <span
      aria-hidden
      title={counted(count, 'problem')}
      className="absolute top-2.5 right-0 size-1.5 rounded-full bg-warn xl:right-1"
    />
  );
}
