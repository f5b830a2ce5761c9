import { strToU8, type Zippable, zipSync } from 'fflate';

export interface ArchivedFile {
  path: string;
  content: string | Uint8Array;
  executable?: boolean;
}

const UNIX = 3;

export function zipOf(files: ArchivedFile[]): Uint8Array<ArrayBuffer> {
  const entries = files.map(({ path, content, executable }): [string, Zippable[string]] => [
    path,
    [
      typeof content === 'string' ? strToU8(content) : content,
      { os: UNIX, attrs: (executable ? 0o100755 : 0o100644) << 16 },
    ],
  ]);
  return zipSync(Object.fromEntries(entries)) as Uint8Array<ArrayBuffer>;
}
