import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useEffect, useState } from 'react';
import { IconButton } from './button.tsx';
import { Notice } from './notice.tsx';
import { takeFailures } from './use-action.ts';

interface DialogProps {
  title: string;
  description: ReactNode;
  onClose(): void;
  wide?: boolean;
  footer?: ReactNode;
  children?: ReactNode;
}

/** A modal that is open for as long as it is rendered. */
export function Dialog({ title, description, onClose, wide, footer, children }: DialogProps) {
  // Radix returns focus only to its own trigger, and these dialogs load lazily, after their button was pressed.
  const [opener] = useState(() => document.activeElement);
  const [failure, setFailure] = useState<string>();
  useEffect(() => takeFailures(setFailure), []);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 flex items-start justify-center bg-scrim p-3 sm:pt-[9vh]">
          <Radix.Content
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={clsx(
              'relative flex max-h-full w-full flex-col rounded-xl border bg-surface shadow-float outline-none motion-safe:animate-appear sm:max-h-[82vh]',
              wide ? 'max-w-4xl' : 'max-w-lg',
            )}
          >
            <div className="space-y-1 px-5 pt-4 pr-12 pb-3">
              <Radix.Title className="wrap-anywhere font-semibold text-base">{title}</Radix.Title>
              <Radix.Description className="wrap-anywhere text-muted">{description}</Radix.Description>
            </div>
            {children && <div className="min-h-0 space-y-4 overflow-y-auto px-5 pt-1 pb-5">{children}</div>}
            {failure && (
              <div className="border-t px-5 py-3">
                <Notice tone="bad">{failure}</Notice>
              </div>
            )}
            {footer && (
              <div className="flex flex-wrap items-center justify-end gap-2 border-t px-5 py-3 max-sm:*:grow">
                {footer}
              </div>
            )}
            <IconButton
              label="Close"
              icon={X}
              onClick={onClose}
              className="absolute top-3.5 right-3.5 pointer-coarse:top-1.5 pointer-coarse:right-1.5"
            />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
