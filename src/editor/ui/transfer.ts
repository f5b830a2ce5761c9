import { toast } from './notices.ts';

export function download(fileName: string, content: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function copyText(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast('Copied', { tone: 'success' });
  } catch {
    toast('The browser refused the clipboard. Allow it for this page, or select the text and copy it.', {
      tone: 'danger',
    });
  }
}
