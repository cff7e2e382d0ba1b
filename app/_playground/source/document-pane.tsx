import { ListIndentIncrease, Lock, RefreshCw } from 'lucide-react';
import { OverlayList } from '../overlays/overlay-list.tsx';
import { lazyPart } from '../shell/lazy-part.tsx';
import { useEndpoints } from '../state/endpoints.ts';
import { usePlayground } from '../state/store.ts';
import { retry } from '../state/sync.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { showError } from '../ui/toast.ts';
import { formatDraft, isMinified } from './minified.ts';
import { revealPosition } from './reveal.ts';

const DocumentEditor = lazyPart(() => import('./document-editor.tsx'), <div className="flex-1" />);

function checkForChanges(): void {
  import('../changes/check-for-changes.ts').then((module) => module.checkForChanges()).catch(showError);
}

export function DocumentPane() {
  const version = usePlayground((state) => (state.documentProblem ? undefined : state.overview?.declaredVersion));
  const isExample = usePlayground((state) => state.draft?.pristine === 'example');
  const canFormat = usePlayground((state) => isMinified(state.draft?.text ?? ''));
  const isFetched = usePlayground((state) => state.draft?.url !== undefined);
  const project = usePlayground((state) => state.project);
  const isHosted = useEndpoints(({ endpoints }) => endpoints.some((endpoint) => endpoint.project === project));
  return (
    <section aria-labelledby="document-title" className="flex h-full flex-col">
      <div className="flex min-h-10 shrink-0 items-center gap-2 overflow-hidden border-b px-3">
        <h2 id="document-title" className="font-semibold">
          Document
        </h2>
        {version && <Badge>{`${version.startsWith('2') ? 'Swagger' : 'OpenAPI'} ${version}`}</Badge>}
        {isExample && <Badge tone="accent">Example: paste yours over it</Badge>}
        <span className="-mr-1 ml-auto flex gap-1">
          {canFormat && (
            <Button small icon={ListIndentIncrease} onClick={() => formatDraft().catch(showError)}>
              Format
            </Button>
          )}
          {isFetched && (
            <Button
              small
              icon={RefreshCw}
              aria-label="Check for changes"
              title="Fetch the document again"
              onClick={checkForChanges}
            >
              {canFormat ? undefined : 'Check for changes'}
            </Button>
          )}
        </span>
      </div>
      <DocumentEditor />
      <DocumentProblemNotice />
      <OverlayList />
      <p className="flex h-9 shrink-0 items-center gap-1.5 border-t bg-canvas px-3 text-muted text-xs">
        <Lock aria-hidden size={12} className="shrink-0" />
        <span className="truncate">
          {isHosted
            ? 'A copy is on the server, for an endpoint or live calls.'
            : 'Stays in your browser until you host or share it.'}
        </span>
      </p>
    </section>
  );
}

function DocumentProblemNotice() {
  const problem = usePlayground((state) => state.documentProblem);
  const isEmpty = usePlayground((state) => state.draft?.text === '');
  if (!problem || isEmpty) return null;
  const { message, position } = problem;
  return (
    <Notice
      tone="bad"
      className="m-2 max-h-48 shrink-0 overflow-auto"
      actions={
        position ? (
          <Button small onClick={() => revealPosition(position)}>
            Go to line {position.line}
          </Button>
        ) : (
          problem.retry && (
            <Button small onClick={retry}>
              Try again
            </Button>
          )
        )
      }
    >
      {message}
    </Notice>
  );
}
