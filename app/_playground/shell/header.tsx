import { Moon, Sun } from 'lucide-react';
import { useTheme } from 'next-themes';
import { OutputButtons } from '../export/output-buttons.tsx';
import { OpenButton } from '../start/open-button.tsx';
import { usePlayground } from '../state/store.ts';
import { IconButton } from '../ui/button.tsx';
import { EndpointStatus } from './endpoint-status.tsx';
import { Progress } from './progress.tsx';

export function Header() {
  const title = usePlayground((state) => state.overview?.title);
  const version = usePlayground((state) => state.overview?.version);
  const { resolvedTheme, setTheme } = useTheme();
  const toggleTheme = () => setTheme(resolvedTheme === 'dark' ? 'light' : 'dark');
  return (
    <header className="relative flex min-h-12 shrink-0 flex-wrap items-center gap-x-1.5 gap-y-1 border-b bg-canvas px-3 py-1.5 sm:gap-x-2">
      <h1 className="flex shrink-0 items-center gap-2 font-semibold text-sm tracking-tight">
        <span aria-hidden className="size-5.5 bg-[url(/icon.svg)] bg-contain" />
        <span className="max-md:sr-only">Toolwright</span>
      </h1>
      <p hidden={!title} className="min-w-0 max-w-[28vw] truncate max-md:hidden">
        <span aria-hidden className="mr-2 text-line-strong">
          /
        </span>
        <span className="font-medium">{title}</span>{' '}
        <span className="ml-1 text-muted text-xs">{version?.slice(0, 16)}</span>
      </p>
      <OpenButton />
      <span className="flex-1" />
      <EndpointStatus />
      <IconButton
        label="Switch to the dark theme"
        icon={Moon}
        onClick={toggleTheme}
        className="in-data-[theme=dark]:hidden"
      />
      <IconButton
        label="Switch to the light theme"
        icon={Sun}
        onClick={toggleTheme}
        className="not-in-data-[theme=dark]:hidden"
      />
      <OutputButtons />
      <Progress />
    </header>
  );
}
