import { useState } from 'react';
import { type JsonObject, objectOf } from '../../../lib/base/json.ts';
import { scalarText } from '../../../lib/call/request/styles.ts';
import { useEngine } from '../engine/use-engine.ts';
import FixDialog from '../inspect/fix-dialog.tsx';
import { editOperation } from '../settings/edit-settings.ts';
import { reveal } from '../source/reveal.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { showError } from '../ui/toast.ts';
import type { ToolDetail } from '../worker/tool-detail.ts';

async function setChecked(detail: ToolDetail, isChecked: boolean): Promise<void> {
  const isDefault = isChecked === (usePlayground.getState().settings.validate ?? true);
  const problem = await editOperation(detail, () => ({ validate: isDefault ? undefined : isChecked }));
  if (problem) throw new Error(problem);
}

/** The first argument that the tool lacks and that a fixed query parameter can stand for. */
function undeclaredIn(args: JsonObject, { callable }: ToolDetail): { name: string; value: string } | undefined {
  const declared = objectOf(callable.schema.properties);
  const found = Object.entries(args).find(
    ([name, value]) => !Object.hasOwn(declared, name) && typeof value !== 'object',
  );
  return found && { name: found[0], value: scalarText(found[1]) };
}

interface Props {
  name: string;
  /** The refused tool's own arguments. */
  args: JsonObject;
  /** Takes an argument out of the form, since a call may not give one that is fixed. */
  onFixed(name: string): void;
}

/** The ways round a refusal that rests on the document alone. */
export function DocumentRefusal({ name, args, onFixed }: Props) {
  const key = usePlayground((state) => state.overview?.rows.find((row) => row.name === name)?.key);
  const { value: detail } = useEngine('toolDetail', key === undefined ? undefined : [key]);
  const [isFixing, setFixing] = useState(false);
  const [fixed, setFixed] = useState<string>();
  if (!detail) return null;
  if (fixed) {
    return (
      <Notice tone="good" title={`${fixed} is now always sent`}>
        It is no longer an argument. Send the call again.
      </Notice>
    );
  }
  const undeclared = undeclaredIn(args, detail);
  const toggle = (
    <Button small onClick={() => setChecked(detail, !detail.isChecked).catch(showError)}>
      {detail.isChecked ? 'Stop checking this tool' : 'Check it again'}
    </Button>
  );
  if (!detail.isChecked) {
    return (
      <Notice tone="good" title="This tool's arguments are no longer checked" actions={toggle}>
        Send the call again. What you fixed, omitted or left out still holds.
      </Notice>
    );
  }
  return (
    <>
      <Notice
        tone="warn"
        title="Only the document refuses this call"
        actions={
          <>
            {toggle}
            {undeclared && (
              <Button small onClick={() => setFixing(true)}>
                Add a fixed parameter
              </Button>
            )}
            <Button small onClick={() => reveal({ key: detail.key }, { focus: true })}>
              Correct the document
            </Button>
          </>
        }
      >
        If the API would take it, you can let it through. Edits to the document can be kept as an overlay.
      </Notice>
      {isFixing && (
        <FixDialog
          detail={detail}
          suggested={undeclared}
          onFixed={(added) => {
            setFixed(added);
            onFixed(added);
          }}
          onClose={() => setFixing(false)}
        />
      )}
    </>
  );
}
