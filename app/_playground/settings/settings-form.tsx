import clsx from 'clsx';
import { useId } from 'react';
import { engine } from '../engine/engine.ts';
import { useEngine } from '../engine/use-engine.ts';
import { edit } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { CommittedText } from '../ui/committed-text.tsx';
import { Pending } from '../ui/pending.tsx';
import { Prose } from '../ui/prose.tsx';
import { Section } from '../ui/section.tsx';
import { showError } from '../ui/toast.ts';
import type { SettingField, SettingName } from '../worker/settings-text.ts';

/** A setting that is named nowhere here lands in the last group. */
const GROUPS: Record<string, SettingName[]> = {
  General: ['preset', 'namespace', 'baseUrl'],
  Selection: ['include', 'exclude', 'readOnly', 'reads', 'writes', 'confirm', 'deprecated', 'unsupported'],
  'What the model sees': [
    'instructions',
    'disclosure',
    'detail',
    'client',
    'rename',
    'maxNameLength',
    'annotations',
    'outputSchema',
    'structuredContent',
    'pageSize',
  ],
  Arguments: ['fixed', 'omit', 'validate', 'multiSegment', 'operations'],
  Requests: [],
};

const EXAMPLES: Partial<Record<SettingName, string>> = {
  instructions: 'Amounts are in cents.',
  baseUrl: 'http://localhost:8000',
  include: 'tag:issues',
  exclude: '* /admin*',
  reads: 'POST */search',
  writes: 'GET /logout',
  rename: '^repos/=repo_',
  fixed: 'owner: acme',
  omit: 'body.token',
  auth: 'key: header:X-Api-Key',
  headers: 'X-Version: 2',
  serverVariables: 'region: eu',
  operations: 'getPet: { pinned: true }',
};

export function SettingsForm() {
  const settings = usePlayground((state) => state.settings);
  const { value: fields, error } = useEngine('settingFields', [settings]);
  if (!fields) return <Pending error={error} />;
  const named = Object.values(GROUPS).flat();
  return Object.entries(GROUPS).map(([title, names]) => (
    <Section key={title} title={title}>
      <div className="divide-y rounded-lg border">
        {fields
          .filter(({ name }) => (names.length > 0 ? names.includes(name) : !named.includes(name)))
          .map((field) => (
            <SettingRow key={field.name} field={field} />
          ))}
      </div>
    </Section>
  ));
}

function SettingRow({ field: { name, description, kind, choices, fallback, text } }: { field: SettingField }) {
  const id = useId();
  const commit = (typed: string) => edit(({ settings }) => engine().readSetting(settings, name, typed));
  return (
    <div className="grid items-start gap-x-4 gap-y-1.5 px-3 py-2.5 @md:grid-cols-2">
      <div className="min-w-0">
        <label htmlFor={id} className={clsx('font-medium font-mono text-xs', text && 'text-accent')}>
          {name}
        </label>
        <p className="text-muted text-xs">
          <Prose text={description} />
        </p>
      </div>
      {kind === 'choice' ? (
        <select
          id={id}
          value={text}
          onChange={({ target }) => commit(target.value).then((problem) => problem && showError(problem), showError)}
          className="control text-xs"
        >
          <option value="">{fallback === 'default' ? fallback : `${fallback} (default)`}</option>
          {choices.map((choice) => (
            <option key={choice} hidden={choice === 'default'}>
              {choice}
            </option>
          ))}
        </select>
      ) : (
        <CommittedText
          id={id}
          value={text}
          field={{ kind: 'setting', name }}
          multiline={kind === 'lines' || kind === 'yaml' || name === 'instructions'}
          placeholder={fallback || (EXAMPLES[name] && `e.g. ${EXAMPLES[name]}`)}
          className="py-1.5 font-mono text-xs placeholder:font-sans"
        />
      )}
    </div>
  );
}
