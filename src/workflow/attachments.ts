import type { Attachment } from './document.ts';

/** Normalises a typed path: forward slashes, and no `./`. */
function tidy(path: string): string {
  const parts = path.trim().split(/[\\/]/);
  // An empty first part is kept, so that an absolute path stays absolute.
  return parts.filter((part, index) => part !== '.' && (part !== '' || index === 0)).join('/');
}

/** Where the file is, from the project's root. */
export const sourceOf = ({ path }: Attachment): string => tidy(path);

/** Where its copy goes, from the exported skill's folder. */
export const destinationOf = ({ path, as }: Attachment): string => tidy(as?.trim() || path);

/** Where Runsheet puts an attached file that does not come from the project. */
export const COPIES_FOLDER = '.runsheet/attachments';
