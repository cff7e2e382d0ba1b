import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { Button, type ButtonProps } from './button.tsx';
import { showError } from './toast.ts';

interface CopyButtonProps extends ButtonProps {
  text: string | (() => Promise<string>);
}

export function CopyButton({ text, children = 'Copy', ...props }: CopyButtonProps) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    if (!navigator.clipboard)
      throw new Error('The browser allows copying on https and localhost only. Select the text instead.');
    await navigator.clipboard.writeText(typeof text === 'string' ? text : await text()).catch(() => {
      throw new Error('The browser refused to copy. Select the text instead.');
    });
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <Button variant="ghost" small icon={copied ? Check : Copy} onClick={() => copy().catch(showError)} {...props}>
      {copied ? 'Copied' : children}
    </Button>
  );
}
