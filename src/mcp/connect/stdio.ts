import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isSpecType, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import type { ServerLaunch } from '../launch.ts';
import { NOT_MCP } from './causes.ts';
import { withExactResult } from './digits.ts';
import type { PendingRequests } from './pending.ts';
import { endTree, startTree } from './processes.ts';

const MAX_MESSAGE_MB = 64;
const KEPT_STDERR = 32_000;
const NEWLINE = 10;
/** The start of a JSON-RPC answer. It captures the id of the request. */
const ANSWER_START = /^\{\s*"jsonrpc":\s*"2\.0",\s*"id":\s*(\d+),\s*"(?:result|error)"/;

/**
 * A server's process. It replaces the SDK's transport, which ends only its direct child, drops the exit code, and
 * copies the whole of a large message for each chunk of it.
 */
export class StdioServer {
  /** The end of the server's stderr. It is not masked. */
  stderr = '';
  /** Why it stopped, if it did so by itself. */
  failure?: string;

  readonly #launch: ServerLaunch;
  readonly #pending: PendingRequests;
  #child?: ChildProcessWithoutNullStreams;
  #transport?: Transport;
  #starting?: Promise<void>;
  #closing?: Promise<void>;
  #line: Buffer[] = [];
  #lineBytes = 0;

  constructor(launch: ServerLaunch, pending: PendingRequests) {
    this.#pending = pending;
    this.#launch = launch;
  }

  /** Closing the transport leaves the process running, so that a second handshake does not start it again. */
  transport(): Transport {
    const transport: Transport = {
      start: () => {
        this.#starting ??= this.#start();
        return this.#starting;
      },
      send: async (message) => {
        if (this.#closing) throw new Error('The server has stopped.');
        this.#child?.stdin.write(serializeMessage(message));
      },
      close: async () => transport.onclose?.(),
    };
    this.#transport = transport;
    return transport;
  }

  async #start(): Promise<void> {
    const { command, args } = this.#launch;
    const child = startTree(command, args, this.#launch);
    this.#child = child;
    // A server that closes a pipe is usually about to exit. This waits a second, so that the message with its exit
    // code comes first.
    const onPipeClosed = async (): Promise<void> => {
      await sleep(1000, undefined, { ref: false });
      this.#fail(`The server closed its input or output. ${this.#remedy()}`);
    };
    child.stdin.on('error', onPipeClosed);
    child.stdout.on('end', onPipeClosed);
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-KEPT_STDERR);
    });
    child.on('error', (error) => this.#fail(whyNotStarted(command, error)));
    child.on('exit', async (code, signal) => {
      // Its last output may still be in the pipes, but a grandchild may keep those open for ever.
      await Promise.race([new Promise((closed) => child.once('close', closed)), sleep(200, undefined, { ref: false })]);
      const end = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      this.#fail(`The server ${end}. ${this.#remedy()}`);
    });
    await once(child, 'spawn');
  }

  close(): Promise<void> {
    this.#closing ??= this.#stop();
    return this.#closing;
  }

  async #stop(): Promise<void> {
    // `onclose` can lead back to `close`, so it is put off until `close` has set `#closing`.
    queueMicrotask(() => this.#transport?.onclose?.());
    if (!this.#child) return;
    await endTree(this.#child);
    for (const stream of this.#child.stdio) stream?.destroy();
  }

  #remedy(): string {
    return this.stderr.trim()
      ? 'Fix what its stderr reports, then try again.'
      : 'It gave no reason. Run its command in a terminal, and check that it starts an MCP server on stdio.';
  }

  #fail(failure: string): void {
    if (!this.#closing) this.failure = failure;
    void this.close();
  }

  /** Collects the server's output, and delivers each whole line. */
  #receive(chunk: Buffer): void {
    let rest = chunk;
    while (!this.#closing && rest.length > 0) {
      const newlineAt = rest.indexOf(NEWLINE);
      const endsLine = newlineAt >= 0;
      const part = endsLine ? rest.subarray(0, newlineAt + 1) : rest;
      rest = rest.subarray(part.length);
      this.#line.push(part);
      this.#lineBytes += part.length;
      if (this.#lineBytes > MAX_MESSAGE_MB * 1024 * 1024) {
        this.#line = [];
        this.#fail(`The server sent a message of over ${MAX_MESSAGE_MB} MB, so Runsheet stopped it. Ask it for less.`);
      } else if (endsLine) {
        this.#deliver(Buffer.concat(this.#line.splice(0)).toString().trim());
        this.#lineBytes = 0;
      }
    }
  }

  /**
   * Passes a valid message to the client. The client numbers its requests, except its version probe. A malformed
   * answer with such a number fails that request at once. Any other line is ignored.
   */
  #deliver(line: string): void {
    if (!line.startsWith('{')) return;
    const message = parseLoosely(line);
    // JSON-RPC gives `id: null` to an error that belongs to no request, but the SDK accepts only a missing id.
    if (message.id === null) delete message.id;
    if (isSpecType.JSONRPCMessage(message)) {
      this.#transport?.onmessage?.(message);
      return;
    }
    // Many servers log to stdout too, so only what is clearly meant as an answer counts as a bad one.
    const isMeantAsAnswer = message.jsonrpc && !message.method;
    if (isMeantAsAnswer && typeof message.id === 'number') this.#pending.fail(message.id, NOT_MCP);
  }
}

function whyNotStarted(command: string, { code }: NodeJS.ErrnoException): string {
  if (code !== 'ENOENT') {
    return `The command "${command}" could not be started (${code}). Check that it is a program that you may run.`;
  }
  const hint = /\s/.test(command) ? ' Arguments belong in "args".' : '';
  return `The command "${command}" was not found. Install it, or give its full path.${hint}`;
}

/**
 * Parses a line. If it is not valid JSON, for example with `NaN` in it, returns an answer with only an id, so that its
 * request can be failed. If it does not even begin like an answer, returns an empty object.
 */
function parseLoosely(line: string): Record<string, unknown> {
  try {
    return JSON.parse(withExactResult(line));
  } catch {
    const id = ANSWER_START.exec(line)?.[1];
    return id ? { jsonrpc: '2.0', id: Number(id) } : {};
  }
}
