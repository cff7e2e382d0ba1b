import { FileCode, ListChecks, PanelRight } from 'lucide-react';
import { usePlayground } from '../state/store.ts';

const PANES = [
  { pane: 'document', label: 'Document', Icon: FileCode },
  { pane: 'tools', label: 'Tools', Icon: ListChecks },
  { pane: 'inspector', label: 'Inspect', Icon: PanelRight },
] as const;

/** A narrow screen shows one pane at a time. */
export function PaneSwitch() {
  const shown = usePlayground((state) => state.pane);
  return (
    <nav aria-label="Panes" className="order-last flex shrink-0 border-t bg-canvas lg:hidden">
      {PANES.map(({ pane, label, Icon }) => (
        <button
          key={pane}
          type="button"
          aria-current={pane === shown}
          onClick={() => usePlayground.setState({ pane })}
          className="flex h-12 flex-1 items-center justify-center gap-1.5 font-medium text-muted aria-[current=true]:text-accent"
        >
          <Icon aria-hidden size={16} />
          {label}
        </button>
      ))}
    </nav>
  );
}
