// The code that imports is not part of the first load.
import { loadPart } from '../store/on-demand.tsx';
import { toastError } from '../ui/notices.ts';

const loadImport = (): Promise<typeof import('./import.ts')> => loadPart(() => import('./import.ts'));

/** Imports files or pasted text. */
export function importWorkflows(contents: Blob[]): Promise<void> {
  return loadImport().then(({ importContents }) => importContents(contents), toastError);
}

/** Call it while the drop event is being handled, because the browser empties `items` afterwards. */
export function importDropped({ items, files }: DataTransfer): Promise<void> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  // Only the entries let us look into a folder. Without a folder, `files` already has everything.
  if (!entries.some(({ isDirectory }) => isDirectory)) return importWorkflows([...files]);
  return loadImport()
    .then(({ importEntries }) => importEntries(entries))
    .catch(toastError);
}
