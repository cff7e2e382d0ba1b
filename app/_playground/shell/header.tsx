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
    <header className="relative flex min-h-12 shrink-0 flex-wrap items-center gap-1 border-b bg-canvas px-2 py-1.5 sm:gap-x-2 sm:px-3">
      <div className="flex min-w-0 items-center gap-2 max-sm:w-full">
        <h1 className="flex shrink-0 items-center gap-2 font-semibold text-sm tracking-tight">
          <span aria-hidden className="size-5.5 bg-[url(/icon.svg)] bg-contain" />
          <span className={title && 'max-md:sr-only'}>Toolwright</span>
        </h1>
        <p hidden={!title} title={title} className="wrap-anywhere line-clamp-2 min-w-0 sm:line-clamp-1 sm:max-w-[28vw]">
          <span aria-hidden className="mr-2 text-line-strong max-md:hidden">
            /
          </span>
          <span className="font-medium">{title}</span>{' '}
          <span className="ml-1 text-muted text-xs">{version?.slice(0, 16)}</span>
        </p>
      </div>
      <OpenButton />
      <span className="-mr-1 flex-1" />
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
