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
  type RequestId,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../package.json';
import { masker } from '../../secrets/mask.ts';
import { excerpt } from '../../workflow/values.ts';
import { hasFolderArgument, type Launch } from '../launch.ts';
import type { Elicitation, ElicitationAnswer } from '../types.ts';
import { inheritedSecrets, signInSecrets } from '../vault.ts';
import { causeOf, quoteResponse, revisionsOffered } from './causes.ts';
import type { Challenge } from './oauth.ts';
import { PendingRequests } from './pending.ts';
import { Remote } from './remote.ts';
import { ReplyWatcher } from './replies.ts';
import { StdioTransport } from './stdio.ts';

/** Long enough for `npx` or `docker` to download a server. */
const START_MS = 180_000;
const ROOT_GRACE_MS = 100;
const SHOWN_STDERR = 2000;
const CLOSED = 'The server closed the connection. Check that it is running, then try again.';

export interface ConnectionFailure {
  status: 'unavailable' | 'needsSignIn';
  reason: string;
  /** The server no longer knows this session, but will probably accept a new one. */
  isExpired?: boolean;
}

interface Listeners {
  onToolsChanged(): void;
  /** The server went away after it had connected. */
  onLost(failure: ConnectionFailure): void;
}

type InputHandler = (request: Elicitation) => Promise<ElicitationAnswer>;

/** One run of a server's process, or one session with its URL. */
export class McpSession {
  client: Client;
  /** One for each running call. A request for input does not say which call it is for, so the newest gets it. */
  readonly inputHandlers = new Set<InputHandler>();
  readonly launch: Launch;
  readonly #listeners: Listeners;
  readonly #closed = new AbortController();
  readonly #pending = new PendingRequests();
  #stdio?: StdioTransport;
  #remote?: Remote;
  #lost?: ConnectionFailure;
  #probing?: Promise<unknown>;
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
      this.#stdio = new StdioTransport(this.launch, this.#pending);
      return this.#connect(this.#stdio);
    }
    const replies = new ReplyWatcher(
      (id) => this.#pending.has(id),
      (id) => void this.#replyEnded(id),
    );
    const remote = new Remote(this.launch, replies);
    this.#remote = remote;
    await remote.runHeadersHelper(this.#closed.signal);
    try {
      await this.#connect(remote.transport(transport));
    } catch (error) {
      if (!(error instanceof StreamableHTTPError && [400, 404, 405].includes(error.code ?? 0))) throw error;
      if (revisionsOffered(error)) throw error;
      // That is how a server of the older SSE kind answers.
      this.client = newClient(this.launch);
      await this.#connect(remote.transport('sse')).catch(() => Promise.reject(error));
    }
  }

  /** A server applies its root folder in the background, and denies a call that arrives before it has finished. */
  async waitForRoot(): Promise<void> {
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
      const timeout = new Promise((resolve) => setTimeout(resolve, 300).unref());
      await Promise.race([transport.terminateSession().catch(() => undefined), timeout]);
    }
    await Promise.all([this.client.close(), this.#stdio?.close()]);
  }

  /** `certainOnly` leaves values that may be harmless unmasked. It is for text that a workflow stores. */
  masker(certainOnly = false): (text: string) => string {
    const secrets = [
      ...this.launch.secrets,
      ...signInSecrets(this.launch),
      ...(this.#remote?.helperSecrets ?? []),
      ...inheritedSecrets(),
    ];
    return masker(secrets.filter(({ certain }) => certain || !certainOnly));
  }

  /** Masks the secrets from `headersHelper`. Only this session knows them, so they cannot be masked later. */
  helperMasker(): (text: string) => string {
    return masker(this.#remote?.helperSecrets ?? []);
  }

  stderr(): string | undefined {
    // Masked before it is cut, or half a secret could show.
    const text = this.masker()(stripVTControlCharacters(this.#stdio?.stderr ?? '')).trim();
    return text.length > SHOWN_STDERR ? `…${text.slice(-SHOWN_STDERR)}` : text || undefined;
  }

  /** Whether the server rejected the session, as it does after a restart. That should be a 404, but many send 400 or 401. */
  isExpired(error: unknown): boolean {
    return this.#hasSessionId && error instanceof StreamableHTTPError && [400, 401, 404].includes(error.code ?? 0);
  }

  explain(error: unknown): ConnectionFailure {
    if (this.#lost) return this.#lost;
    const quote = (text: string): string => excerpt(this.masker()(text), 400);
    const isExpired = this.isExpired(error);
    if (this.challenge && this.#remote?.offersSignIn) {
      return { status: 'needsSignIn', reason: 'The server asks you to sign in.', isExpired };
    }
    if (this.challenge) {
      const said = quoteResponse(error, quote, this.#remote?.challengeReason);
      return { status: 'unavailable', reason: this.#refusal(said), isExpired };
    }
    const reason = this.#stdio?.failure ? quote(this.#stdio.failure) : causeOf(error, quote);
    return { status: 'unavailable', reason, isExpired };
  }

  #refusal(said: string): string {
    const headers = this.#remote?.credentialHeaders ?? [];
    return headers.length > 0
      ? `The server refused the credentials in its ${headers.join(' or ')} header${said}. Correct or renew them.`
      : `The server wants credentials, and offers no sign-in${said}. Put its key in "headers", or correct the one in its URL.`;
  }

  async #connect(transport: Transport): Promise<void> {
    this.#closed.signal.throwIfAborted();
    const { client } = this;
    this.#pending.watch(transport);
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#listeners.onToolsChanged());
    client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
      const ask = [...this.inputHandlers].at(-1);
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
    client.onclose = () => this.#lose(new Error(CLOSED));
    if (this.#remote) client.onerror = (error) => this.#probe(error);
  }

  /** HTTP has no connection to see closing, so after an error we ask whether the server is still there. */
  #probe(error: Error): void {
    if (error instanceof SseError) this.#lose(new Error(CLOSED));
    if (this.#closed.signal.aborted) return;
    this.#probing ??= this.client
      .ping()
      .catch((cause) => cause instanceof McpError || this.#lose(cause))
      .finally(() => {
        this.#probing = undefined;
      });
  }

  async #replyEnded(id: RequestId): Promise<void> {
    // The SDK has yet to read the reply's last bytes.
    await sleep(20, undefined, { ref: false });
    if (!this.#pending.has(id)) return;
    // If the whole server has gone, that is the better cause.
    await Promise.race([this.#probing, sleep(1000, undefined, { ref: false })]);
    this.#pending.fail(
      id,
      'The server closed its reply without an answer. It may have acted anyway. Look at its log, and at any proxy in front of it.',
    );
  }

  #lose(error: unknown): void {
    if (this.#closed.signal.aborted) return;
    this.#lost = this.explain(error);
    void this.close();
    this.#listeners.onLost(this.#lost);
  }
}

/**
 * A local server gets the project's folder as its root, as in Claude Code, unless its command names a folder.
 * The filesystem server would replace that folder with the root, and so reach more than its config allows.
 */
function newClient(launch: Launch, onAskedForRoot?: () => void): Client {
  const { root, transport } = launch;
  const offersRoot = transport === 'stdio' && !hasFolderArgument(launch);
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
