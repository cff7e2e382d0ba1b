export type NamedFile = [path: string, file: File];

/** Folders that hold no part of a document, and often a hundred thousand files. */
const NEVER_READ = /^(\.|node_modules$)/;

/** The files of a drop, with those inside its folders. Call it during the event: the browser empties it afterwards. */
export async function droppedFiles({ items }: DataTransfer): Promise<NamedFile[]> {
  const found = [...items].map((item): Promise<NamedFile[]> | NamedFile[] => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : file ? [[file.name, file]] : [];
  });
  return (await Promise.all(found)).flat();
}

async function filesUnder(entry: FileSystemEntry): Promise<NamedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  // A reader gives a folder in batches, and ends with an empty one.
  for (let size = 1; size > 0; ) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    children.push(...batch.filter(({ name }) => !NEVER_READ.test(name)));
    size = batch.length;
  }
  return (await Promise.all(children.map(filesUnder))).flat();
}
