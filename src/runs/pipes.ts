// Node gives a child sockets for its output. In a sandbox that blocks sockets, a Node program cannot tell what they are,
// drops its output and still exits 0. Named pipes work there.
import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

export interface Pipes {
  /** The descriptors of a child's stdout and stderr. */
  writers: [number, number];
  stdout: Readable;
  stderr: Readable;
  /** Call this once the child has started, so that the streams end when it does. */
  closeWriters(): void;
}

function openPipe(path: string): { reader: Readable; writer: number } {
  execFileSync('mkfifo', [path], { stdio: 'ignore' });
  // Without the flag, opening one end would wait for the other.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, 'w');
  return { reader: new Socket({ fd, writable: false }), writer };
}

export function openPipes(): Pipes {
  const folder = mkdtempSync(join(tmpdir(), 'runsheet-pipes-'));
  try {
    const output = openPipe(join(folder, 'stdout'));
    const errors = openPipe(join(folder, 'stderr'));
    return {
      writers: [output.writer, errors.writer],
      stdout: output.reader,
      stderr: errors.reader,
      closeWriters() {
        closeSync(output.writer);
        closeSync(errors.writer);
      },
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
