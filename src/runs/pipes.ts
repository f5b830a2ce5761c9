// Node gives a child sockets for its output. In a sandbox that blocks sockets, a Node program cannot tell what they are,
// drops its output and still exits 0. Named pipes work there.
import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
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
  /** The command's `NODE_OPTIONS`. */
  nodeOptions: string;
  /** Call this once the command has ended. */
  remove(): void;
}

/**
 * A Node program in the command, such as a script runner, gives its own children sockets again. So each Node program
 * loads this first, and uses such a socket as a plain file.
 */
const PRELOAD = `
const fs = require('node:fs');
const { Socket } = require('node:net');
function isLost(fd, name) {
  return fs.fstatSync(fd).isSocket() && !(process[name] instanceof Socket);
}
if (require('node:worker_threads').isMainThread) {
  if (isLost(0, 'stdin')) {
    Object.defineProperty(process, 'stdin', { value: fs.createReadStream('', { fd: 0, autoClose: false }) });
  }
  for (const [fd, name] of [[1, 'stdout'], [2, 'stderr']]) {
    if (!isLost(fd, name)) continue;
    process[name]._write = (chunk, encoding, done) => {
      fs.writeFileSync(fd, chunk);
      done();
    };
  }
}
`;

function openPipe(path: string): { reader: Readable; writer: number } {
  execFileSync('mkfifo', [path], { stdio: 'ignore' });
  // Without the flag, opening one end would wait for the other.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, 'w');
  return { reader: new Socket({ fd, writable: false }), writer };
}

/**
 * Makes named pipes for a command's output. It also writes `PRELOAD` to a file, and extends the command's `nodeOptions`
 * so that each Node program loads that file.
 */
export function openPipes(nodeOptions = process.env.NODE_OPTIONS ?? ''): Pipes {
  const folder = mkdtempSync(join(tmpdir(), 'runsheet-pipes-'));
  const preload = join(folder, 'keep-output.cjs');
  writeFileSync(preload, PRELOAD);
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
    nodeOptions: `--require ${JSON.stringify(preload)} ${nodeOptions}`,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
