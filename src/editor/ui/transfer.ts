import type { ArchivedFile } from './archive.ts';
import { toast } from './notices.ts';

export function download(fileName: string, content: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: fileName });
  link.click();
  // The browser does not say when it has read the content, so the URL is released after a minute.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Downloads the files as `NAME.zip`. */
export async function downloadArchive(name: string, files: ArchivedFile[]): Promise<void> {
  const { zipOf } = await import('./archive.ts');
  download(`${name}.zip`, new Blob([zipOf(files)], { type: 'application/zip' }));
}

/** Returns false if the browser denied access to the clipboard. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    toast('Copied', { tone: 'success' });
    return true;
  } catch {
    toast('The browser blocked access to the clipboard. Allow it for this page, or select the text and copy it.', {
      tone: 'danger',
    });
    return false;
  }
}
