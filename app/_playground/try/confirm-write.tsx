import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { hostsOf } from '../ui/hosts.ts';
import type { RpcRequest } from '../worker/console.ts';
import { sentText } from './form/arguments.ts';

interface ConfirmWriteProps {
  request: RpcRequest;
  origins: string[];
  onConfirm(): void;
  onClose(): void;
}

export function ConfirmWrite({ request: { params }, origins, onConfirm, onClose }: ConfirmWriteProps) {
  const confirm = () => {
    onClose();
    onConfirm();
  };
  return (
    <Dialog
      title={`Really call ${params?.name}?`}
      description={`This is a live call to ${hostsOf(origins)}, and it may change or delete data there.`}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" onClick={confirm}>
            Send the write
          </Button>
        </>
      }
    >
      <CodeBlock label="Arguments" language="json" code={sentText(params?.arguments)} actions={false} />
    </Dialog>
  );
}
