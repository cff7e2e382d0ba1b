import { useEngine } from '../engine/use-engine.ts';
import { usePlayground } from '../state/store.ts';
import { CommittedText } from '../ui/committed-text.tsx';
import { Pending } from '../ui/pending.tsx';

export function SettingsYaml() {
  const settings = usePlayground((state) => state.settings);
  const { value: text, error } = useEngine('settingsYaml', [settings]);
  if (text === undefined) return <Pending error={error} />;
  return (
    <div className="space-y-2">
      <CommittedText
        multiline
        label="Settings as YAML"
        value={text}
        field={{ kind: 'yaml' }}
        placeholder={'# Everything is at its default. For example:\ninclude: ["GET *"]\ndetail: compact'}
        className="max-h-[60vh]! min-h-56 py-2 font-mono text-xs"
      />
      <p className="text-muted text-xs">
        Applied when you leave the field, or with Ctrl or ⌘ and Enter. Every tick and edit on this page lands here, and
        this is what links, endpoints and exports carry.
      </p>
    </div>
  );
}
