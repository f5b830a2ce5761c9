import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ElicitRequestSchema,
  type ElicitResult,
  ListRootsRequestSchema,
  McpError,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../package.json';
import { messageOf } from '../../workflow/errors.ts';
import { excerpt } from '../../workflow/values.ts';
import { type Launch, namesFolder } from '../launch.ts';
import { inheritedSecrets, masker } from '../secrets.ts';
import type { Elicitation, ElicitationAnswer } from '../types.ts';
import { signInSecrets } from '../vault.ts';
import type { Challenge } from './oauth.ts';
import { Remote } from './remote.ts';
import { StdioTransport } from './stdio.ts';

/** Long enough for `npx` or `docker` to download a server. */
const START_MS = 180_000;
const ROOT_GRACE_MS = 100;
const SHOWN_STDERR = 2000;

export interface Failure {
  status: 'unavailable' | 'needsSignIn';
  reason: string;
}

interface Listeners {
  onToolsChanged(): void;
  /** The server went away after it had connected. */
  onLost(failure: Failure): void;
}

type Asker = (request: Elicitation) => Promise<ElicitationAnswer>;

/** One run of a server's process, or one session with its URL. */
export class Session {
  client: Client;
  /** One for each running call. A request for input does not say which call it is for, so the newest gets it. */
  readonly askers = new Set<Asker>();
  readonly launch: Launch;
  readonly #listeners: Listeners;
  readonly #closed = new AbortController();
  #stdio?: StdioTransport;
  #remote?: Remote;
  #lost?: Failure;
  #isProbing = false;
  #hasSessionId = false;
  #hasAskedForRoot = false;

  constructor(launch: Launch, listeners: Listeners) {
    this.launch = launch;
    this.client = newClient(launch, () => {
      this.#hasAskedForRoot = true;
    });
    this.#listeners = listeners;
  }

  get challenge(): Challenge | undefined {
    return this.#remote?.challenge;
  }

  async open(): Promise<void> {
    const { transport } = this.launch;
    if (transport === 'stdio') {
      this.#stdio = new StdioTransport(this.launch);
      return this.#connect(this.#stdio);
    }
    const remote = new Remote(this.launch);
    this.#remote = remote;
    await remote.runHeadersHelper(this.#closed.signal);
    try {
      await this.#connect(remote.transport(transport));
    } catch (error) {
      if (!(error instanceof StreamableHTTPError && [400, 404, 405].includes(error.code ?? 0))) throw error;
      // That is how a server of the older SSE kind answers.
      this.client = newClient(this.launch);
      await this.#connect(remote.transport('sse')).catch(() => Promise.reject(error));
    }
  }

  /** A server takes up its root in the background and never says when, and a call that overtakes that is denied. */
  async letRootSettle(): Promise<void> {
    if (!this.#hasAskedForRoot) return;
    this.#hasAskedForRoot = false;
    // Once it answers this, it has at least read the root.
    await this.client.ping({ timeout: 10 * ROOT_GRACE_MS }).catch(() => undefined);
    await sleep(ROOT_GRACE_MS);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    const { transport } = this.client;
    if (transport instanceof StreamableHTTPClientTransport && !this.#lost) {
      const patience = new Promise((resolve) => setTimeout(resolve, 300).unref());
      await Promise.race([transport.terminateSession().catch(() => undefined), patience]);
    }
    await Promise.all([this.client.close(), this.#stdio?.close()]);
  }

  /** `certainOnly` spares values that may be harmless, for text that a workflow stores. */
  masker(certainOnly = false): (text: string) => string {
    const secrets = [
      ...this.launch.secrets,
      ...signInSecrets(this.launch),
      ...(this.#remote?.helperSecrets ?? []),
      ...inheritedSecrets(),
    ];
    return masker(secrets.filter(({ certain }) => certain || !certainOnly));
  }

  /** Masks what only this session knows, and so no later reader could. */
  helperMasker(): (text: string) => string {
    return masker(this.#remote?.helperSecrets ?? []);
  }

  stderr(): string | undefined {
    // Masked before it is cut, or half a secret could show.
    const text = this.masker()(stripVTControlCharacters(this.#stdio?.stderr ?? '')).trim();
    return text.length > SHOWN_STDERR ? `…${text.slice(-SHOWN_STDERR)}` : text || undefined;
  }

  /** Whether the server turned a request away unread, as it does once it has restarted. Many say 400 for the 404. */
  isForgotten(error: unknown): boolean {
    return this.#hasSessionId && error instanceof StreamableHTTPError && [400, 404].includes(error.code ?? 0);
  }

  explain(error: unknown): Failure {
    if (this.#lost) return this.#lost;
    if (this.challenge && !this.#remote?.hasOwnCredentials) {
      return { status: 'needsSignIn', reason: 'The server asks you to sign in.' };
    }
    const cause = this.challenge
      ? 'The server refused the credentials in its Authorization header. Renew them.'
      : (this.#stdio?.failure ?? describe(error));
    return { status: 'unavailable', reason: excerpt(this.masker()(cause), 600) };
  }

  async #connect(transport: Transport): Promise<void> {
    this.#closed.signal.throwIfAborted();
    const { client } = this;
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#listeners.onToolsChanged());
    client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
      const ask = [...this.askers].at(-1);
      if (!ask || (params.mode === 'url' && !/^https?:\/\//i.test(params.url))) return { action: 'decline' };
      const { message } = params;
      const request: Elicitation =
        params.mode === 'url'
          ? { mode: 'url', message, url: params.url }
          : { mode: 'form', message, requestedSchema: params.requestedSchema };
      return (await ask(request)) as ElicitResult;
    });
    try {
      await client.connect(transport, { timeout: START_MS });
    } catch (error) {
      // An event stream that failed to open would otherwise retry for ever.
      void transport.close();
      throw error;
    }
    this.#hasSessionId = transport.sessionId !== undefined;
    client.onclose = () => this.#lose(new Error('The server closed the connection.'));
    if (this.#remote) client.onerror = (error) => void this.#probe(error);
  }

  /** HTTP has no connection to see closing, so after an error we ask whether the server is still there. */
  async #probe(error: Error): Promise<void> {
    if (error instanceof SseError) return this.#lose(new Error('The server closed the connection.'));
    if (this.#isProbing || this.#closed.signal.aborted) return;
    this.#isProbing = true;
    await this.client.ping().catch((cause) => cause instanceof McpError || this.#lose(cause));
    this.#isProbing = false;
  }

  #lose(error: unknown): void {
    if (this.#closed.signal.aborted) return;
    this.#lost = this.explain(error);
    void this.close();
    this.#listeners.onLost(this.#lost);
  }
}

/**
 * A local server is told the project's folder, as Claude Code tells it. Not so one whose command names a folder:
 * the filesystem server would swap that for the root, and so reach more than its config says.
 */
function newClient(launch: Launch, onAskedForRoot?: () => void): Client {
  const { root, transport } = launch;
  const offersRoot = transport === 'stdio' && !namesFolder(launch);
  const capabilities = { elicitation: { form: {}, url: {} }, ...(offersRoot && { roots: {} }) };
  const client = new Client({ name: 'runsheet', version }, { capabilities });
  const roots = [{ uri: pathToFileURL(root).href, name: basename(root) }];
  if (offersRoot)
    client.setRequestHandler(ListRootsRequestSchema, () => {
      onAskedForRoot?.();
      return { roots };
    });
  return client;
}

function describe(error: unknown): string {
  if (error instanceof McpError)
    return `The server answered with an error: ${error.message.replace(/^(MCP error -?\d+: )+/, '')} (${error.code})`;
  const status = error instanceof StreamableHTTPError || error instanceof SseError ? (error.code ?? 0) : 0;
  if (status >= 300) return `The server answered HTTP ${status}. Check its URL and headers.`;
  if (error instanceof SseError || (error instanceof TypeError && error.cause)) {
    const cause = error.cause as NodeJS.ErrnoException | undefined;
    return `The server cannot be reached (${cause?.code ?? messageOf(cause ?? error)}). Check its URL, and that it is running.`;
  }
  return messageOf(error);
}
