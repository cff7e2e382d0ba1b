import { useState } from 'react';
import { FixedValueNotice } from '../inspect/fixed-value-notice.tsx';
import { edit } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { typedIn } from '../state/typed.ts';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { Notice } from '../ui/notice.tsx';
import { PresetComparison } from './preset-comparison.tsx';
import { SettingsForm } from './settings-form.tsx';
import { SettingsYaml } from './settings-yaml.tsx';
import UnmatchedNotice from './unmatched-notice.tsx';

const VIEWS = { form: 'Form', yaml: 'YAML', compare: 'Compare presets' };
const SHOWN_PROBLEMS = 8;

export default function SettingsTab() {
  const hasTypedYaml = usePlayground((state) => typedIn(state, { kind: 'yaml' }) !== undefined);
  const [view, setView] = useState<keyof typeof VIEWS>(hasTypedYaml ? 'yaml' : 'form');
  const sought = usePlayground((state) => state.sought?.kind);
  const soughtView = sought && ({ yaml: 'yaml', setting: 'form', operation: view } as const)[sought];
  if (soughtView && soughtView !== view) setView(soughtView);
  const isDefault = usePlayground((state) => Object.keys(state.settings).length === 0);
  const problems = usePlayground((state) => state.overview?.settingsProblems) ?? [];
  const unmatched = usePlayground((state) => state.overview?.unmatched) ?? [];
  return (
    <div className="space-y-4 p-4">
      <div className="flex items-center justify-between gap-2">
        <Segmented label="View" options={VIEWS} value={view} onChange={setView} />
        <Button small variant="ghost" disabled={isDefault} onClick={() => edit(() => ({ settings: {} }))}>
          Reset all
        </Button>
      </div>
      {problems.length > 0 && (
        <Notice tone="bad" title="A server would refuse to start">
          {problems.slice(0, SHOWN_PROBLEMS).join('\n')}
        </Notice>
      )}
      {unmatched.map((each) => (
        <UnmatchedNotice key={each.path.join()} unmatched={each} />
      ))}
      <FixedValueNotice />
      {view === 'form' && <SettingsForm />}
      {view === 'yaml' && <SettingsYaml />}
      {view === 'compare' && <PresetComparison />}
    </div>
  );
}
