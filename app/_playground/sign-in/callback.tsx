'use client';

import { useEffect, useState } from 'react';
import { handOver } from './pop-up.ts';

const WAIT_MS = 3000;

const TEXTS = {
  waiting: ['Signing in…', 'This window closes by itself.'],
  taken: ['You can close this window', 'The playground shows how the sign-in went.'],
  unclaimed: [
    'No sign-in is waiting for this',
    'The playground was closed or reloaded meanwhile, or is open in another browser. Choose Sign in there again.',
  ],
};

export function Callback() {
  const [stage, setStage] = useState<keyof typeof TEXTS>('waiting');
  useEffect(() => {
    const timer = setTimeout(() => setStage('unclaimed'), WAIT_MS);
    const stop = handOver(location.href, () => {
      clearTimeout(timer);
      setStage('taken');
      window.close();
    });
    // Keeps the code out of the browser's history.
    history.replaceState(null, '', location.pathname);
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, []);
  const [title, text] = TEXTS[stage];
  return (
    <main role="status" className="mx-auto max-w-sm space-y-1 px-6 py-24 text-center">
      <h1 className="font-semibold">{title}</h1>
      <p className="text-muted text-xs">{text}</p>
    </main>
  );
}
