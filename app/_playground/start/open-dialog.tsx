import { BookOpen, ClipboardPaste, FileUp, FolderUp, type LucideIcon } from 'lucide-react';
import { type ChangeEvent, useRef } from 'react';
import { ApiList } from '../apis/api-list.tsx';
import { type Choices, openDraft, openExample } from '../state/drafts.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Section } from '../ui/section.tsx';
import { showError } from '../ui/toast.ts';
import { EXAMPLES } from './examples.ts';
import { openFiles } from './open.ts';
import { UrlForm } from './url-form.tsx';

interface OpenDialogProps {
  onClose(): void;
  url?: string;
  /** From a link that names its document by URL. */
  linked?: Choices & { url: string };
}

export function OpenDialog({ onClose, url, linked }: OpenDialogProps) {
  if (linked) {
    const { url: address, ...choices } = linked;
    return (
      <Dialog
        title="Open a linked document"
        description="This link names its document by URL. Nothing is fetched until you say so, and your own APIs are kept."
        onClose={onClose}
      >
        <UrlForm url={address} choices={choices} onOpened={onClose} />
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Open a document"
      description="OpenAPI 3 or Swagger 2.0. It is read in your browser."
      onClose={onClose}
    >
      <FilePickers onClose={onClose} />
      <UrlForm url={url} onOpened={onClose} />
      <ApiList onOpened={onClose} />
      <Section title="Examples">
        <ul aria-label="Examples" className="-mx-2">
          {EXAMPLES.map((example) => (
            <Entry
              key={example.name}
              icon={BookOpen}
              name={example.name}
              about={example.about}
              open={() => openExample(example).then(onClose)}
            />
          ))}
        </ul>
      </Section>
    </Dialog>
  );
}

function FilePickers({ onClose }: { onClose(): void }) {
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);
  const onChange = (event: ChangeEvent<HTMLInputElement>) => {
    openFiles([...(event.target.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file])).catch(
      showError,
    );
    // Choosing the same file again must count as a change.
    event.target.value = '';
  };
  const startEmpty = async () => {
    await openDraft({ name: 'Untitled', text: '' }, 'Opened an empty editor');
    onClose();
    usePlayground.setState({ pane: 'document', reveal: { line: 1, column: 1, focus: true } });
  };
  return (
    <div className="flex flex-col gap-3 rounded-lg border border-line-strong border-dashed bg-canvas px-4 py-5 text-center">
      <div className="flex flex-wrap justify-center gap-2 max-sm:*:grow">
        <Button variant="primary" icon={FileUp} onClick={() => files.current?.click()}>
          Choose files
        </Button>
        <Button icon={FolderUp} onClick={() => folder.current?.click()}>
          Choose a folder
        </Button>
        <Button icon={ClipboardPaste} onClick={startEmpty}>
          Empty editor
        </Button>
      </div>
      <p className="text-muted text-xs">
        Or paste or drop anywhere on the page: a document, an overlay, a folder, a zip, a <code>toolwright.yaml</code>{' '}
        or an exported bundle.
      </p>
      <input ref={files} type="file" multiple hidden aria-label="Files" onChange={onChange} />
      <input ref={folder} type="file" hidden aria-label="Folder" onChange={onChange} {...{ webkitdirectory: '' }} />
    </div>
  );
}

function Entry({
  icon: Icon,
  name,
  about,
  open,
}: {
  icon: LucideIcon;
  name: string;
  about: string;
  open(): Promise<void>;
}) {
  return (
    <li>
      <button
        type="button"
        onClick={() => open().catch(showError)}
        className="flex min-h-8 w-full items-center gap-2 rounded-md px-2 text-left hover:bg-hover"
      >
        <Icon aria-hidden size={14} className="shrink-0 text-muted" />
        <span className="shrink-0 font-medium">{name}</span>
        <span className="ml-auto text-right text-muted text-xs">{about}</span>
      </button>
    </li>
  );
}
