import { strToU8, type Zippable, zipSync } from 'fflate';

export interface ArchivedFile {
  path: string;
  content: string | Uint8Array;
  executable?: boolean;
}

/** The zip format's number for an entry that was made on Unix. */
const UNIX = 3;

function entryOf({ content, executable }: ArchivedFile): Zippable[string] {
  const bytes = typeof content === 'string' ? strToU8(content) : content;
  const mode = executable ? 0o100755 : 0o100644;
  // A zip file keeps the Unix mode in the upper half of an entry's attributes.
  return [bytes, { os: UNIX, attrs: mode << 16 }];
}

export function zipOf(files: ArchivedFile[]): Uint8Array<ArrayBuffer> {
  const entries = Object.fromEntries(files.map((file) => [file.path, entryOf(file)]));
  return zipSync(entries) as Uint8Array<ArrayBuffer>;
}
