import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import {
  type Client,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  SdkError,
  SdkErrorCode,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  type VersionNegotiationOptions,
} from '@modelcontextprotocol/client';
import { masker } from '../../secrets/mask.ts';
import { excerpt } from '../../workflow/values.ts';
import type { ServerLaunch } from '../launch.ts';
import type { Elicitation, ElicitationAnswer } from '../types.ts';
import { inheritedSecrets, signInSecrets } from '../vault.ts';
import { CLOSED, causeOf, httpStatusOf, quoteResponse, revisionsOffered } from './causes.ts';
import { NEW_REVISION, newClient, ping } from './client.ts';
import type { Challenge } from './oauth.ts';
import { PendingRequests } from './pending.ts';
import { Remote } from './remote.ts';
import { ReplyWatcher } from './replies.ts';
import { StdioServer } from './stdio.ts';

/** Long enough for `npx` or `docker` to download a server. */
const START_MS = 180_000;
const ROOT_PING_MS = 1000;
const ROOT_GRACE_MS = 100;
const SHOWN_STDERR = 2000;
const RELISTEN_MS = 5000;
/** The statuses with which a server that speaks only the older SSE transport refuses an HTTP handshake. */
const SSE_ONLY_STATUSES = [400, 404, 405];

// Here a "new" server speaks `NEW_REVISION` of MCP, and an "old" one an earlier revision, which begins with `initialize`.
const OLD_HANDSHAKE: VersionNegotiationOptions = { mode: 'legacy' };
/** The timeout is for an old server that never answers a method that it does not know. */
const NEW_HANDSHAKE_ONLY: VersionNegotiationOptions = { mode: { pin: NEW_REVISION }, probe: { timeoutMs: 10_000 } };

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
  readonly launch: ServerLaunch;
  readonly #listeners: Listeners;
  readonly #closed = new AbortController();
  /** Read once, because every call masks with them and a server keeps the environment that it started with. */
  readonly #inheritedSecrets = inheritedSecrets();
  readonly #pending = new PendingRequests();
  #transport?: Transport;
  #stdio?: StdioServer;
  #remote?: Remote;
  #lost?: ConnectionFailure;
  #runningPing?: Promise<unknown>;
  #hasSessionId = false;
  #hasAskedForRoot = false;

  constructor(launch: ServerLaunch, listeners: Listeners) {
    this.launch = launch;
    this.#listeners = listeners;
    this.client = this.#newClient();
  }

  get challenge(): Challenge | undefined {
    return this.#remote?.challenge;
  }

  async open(): Promise<void> {
    if (this.launch.transport === 'stdio') {
      const stdio = new StdioServer(this.launch, this.#pending);
      this.#stdio = stdio;
      // Some old servers exit on, or ignore, any request before `initialize`, so that is sent first.
      return this.#connectOldFirst(() => stdio.transport());
    }
    const replies = new ReplyWatcher(
      (id) => this.#pending.has(id),
      (id) => void this.#replyEnded(id),
    );
    const remote = new Remote(this.launch, replies);
    this.#remote = remote;
    await remote.runHeadersHelper(this.#closed.signal);
    if (this.launch.transport === 'sse') return this.#connect(remote.transport('sse'), OLD_HANDSHAKE);
    return this.#connectOverHttp(remote);
  }

  /**
   * Waits briefly if the server has just asked for the project's folder, which MCP calls its root. A server applies
   * that folder in the background, and denies a call that arrives before it has finished.
   */
  async waitForRoot(): Promise<void> {
    if (!this.#hasAskedForRoot) return;
    this.#hasAskedForRoot = false;
    // The ping is sent after the root, so a server that answers it has read the root.
    await ping(this.client, ROOT_PING_MS).catch(() => undefined);
    await sleep(ROOT_GRACE_MS);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    const transport = this.#transport;
    if (transport instanceof StreamableHTTPClientTransport && !this.#lost) {
      // The server is told that the session is over, but a slow server must not delay closing.
      const timeout = new Promise((resolve) => setTimeout(resolve, 300).unref());
      await Promise.race([transport.terminateSession().catch(() => undefined), timeout]);
    }
    // Closing the client would not be enough, because it has no transport yet while the new handshake is under way.
    // A local server's process outlives its transport, so it is stopped separately.
    await Promise.all([transport?.close(), this.#stdio?.close()]);
  }

  /** `certainOnly` leaves values that may be harmless unmasked. It is for text that a workflow stores. */
  masker({ certainOnly = false } = {}): (text: string) => string {
    const secrets = [
      ...this.launch.secrets,
      ...signInSecrets(this.launch),
      ...(this.#remote?.helperSecrets ?? []),
      ...this.#inheritedSecrets,
    ];
    return masker(secrets.filter(({ certain }) => certain || !certainOnly));
  }

  /** Masks the secrets from `headersHelper`. Only this session knows them, so they cannot be masked later. */
  helperMasker(): (text: string) => string {
    return masker(this.#remote?.helperSecrets ?? []);
  }

  /** The end of a local server's stderr, or undefined if it has written none. */
  stderr(): string | undefined {
    // Masked before it is cut, or half a secret could show.
    const text = this.masker()(stripVTControlCharacters(this.#stdio?.stderr ?? '')).trim();
    if (text === '') return undefined;
    return text.length > SHOWN_STDERR ? `…${text.slice(-SHOWN_STDERR)}` : text;
  }

  /** Whether the server rejected the session, as it does after a restart. That should be a 404, but many send 400 or 401. */
  isExpired(error: unknown): boolean {
    return this.#hasSessionId && [400, 401, 404].includes(httpStatusOf(error) ?? 0);
  }

  /** Turns an error into the status and the reason that the user sees. */
  explain(error: unknown): ConnectionFailure {
    // Once the connection is lost, any later error is only a result of that loss.
    if (this.#lost) return this.#lost;
    const quote = (text: string): string => excerpt(this.masker()(text), 400);
    const isExpired = this.isExpired(error);
    // `challenge` is set while the server's latest reply asks for credentials.
    if (this.challenge && this.#remote?.offersSignIn) {
      return { status: 'needsSignIn', reason: 'The server asks you to sign in.', isExpired };
    }
    if (this.challenge) {
      const serverText = quoteResponse(error, quote, this.#remote?.challengeReason);
      return { status: 'unavailable', reason: this.#credentialsProblem(serverText), isExpired };
    }
    // If a local server has stopped by itself, the reason for that says more than the error of a request.
    const reason = this.#stdio?.failure ? quote(this.#stdio.failure) : causeOf(error, quote);
    return { status: 'unavailable', reason, isExpired };
  }

  #credentialsProblem(serverText: string): string {
    const headers = this.#remote?.credentialHeaders ?? [];
    return headers.length > 0
      ? `The server refused the credentials in its ${headers.join(' or ')} header${serverText}. Correct or renew them.`
      : `The server wants credentials, and offers no sign-in${serverText}. Put its key in "headers", or correct the one in its URL.`;
  }

  /**
   * Tries the handshake of the new MCP revision, then the old one, and then the SSE transport. The new one comes first
   * because a new server may accept the old handshake too, but then cannot ask the user for input.
   */
  async #connectOverHttp(remote: Remote): Promise<void> {
    try {
      return await this.#connect(remote.transport('http'), NEW_HANDSHAKE_ONLY);
    } catch {
      // Any error leads to the old handshake, because old servers refuse the new one even with 401 or 500, on which
      // the SDK's own fallback gives up. Such a 401 is no real request to sign in, so it is forgotten.
      remote.challenge = undefined;
    }
    try {
      await this.#connectOldFirst(() => remote.transport('http'));
    } catch (error) {
      const status = httpStatusOf(error);
      // A server that names the revisions that it offers has understood the request, so the transport is not at fault.
      const mayBeSse = status !== undefined && SSE_ONLY_STATUSES.includes(status) && !revisionsOffered(error);
      if (!mayBeSse) throw error;
      // If SSE fails too, the error of the HTTP attempt is the one to report.
      await this.#connect(remote.transport('sse'), OLD_HANDSHAKE).catch(() => Promise.reject(error));
    }
  }

  /** Tries the old handshake, and negotiates again only if the server's refusal shows that it speaks the new revision. */
  async #connectOldFirst(newTransport: () => Transport): Promise<void> {
    try {
      await this.#connect(newTransport(), OLD_HANDSHAKE);
    } catch (error) {
      const lacksInitialize = error instanceof ProtocolError && error.code === ProtocolErrorCode.MethodNotFound;
      const speaksNewRevision = lacksInitialize || revisionsOffered(error)?.includes(NEW_REVISION);
      if (!speaksNewRevision) throw error;
      await this.#connect(newTransport(), { mode: 'auto' });
    }
  }

  #newClient(): Client {
    return newClient(this.launch, {
      onToolsChanged: () => this.#listeners.onToolsChanged(),
      onAskedForRoot: () => {
        this.#hasAskedForRoot = true;
      },
      onAskedForInput: async (request) => {
        const newestHandler = [...this.inputHandlers].at(-1);
        return newestHandler?.(request) ?? { action: 'decline' };
      },
    });
  }

  async #connect(transport: Transport, handshake: VersionNegotiationOptions): Promise<void> {
    this.#closed.signal.throwIfAborted();
    const client = this.#newClient();
    this.client = client;
    this.#transport = transport;
    this.#pending.watch(transport);
    client.setVersionNegotiation(handshake);
    try {
      await client.connect(transport, { timeout: START_MS });
    } catch (error) {
      // An event stream that failed to open would otherwise retry for ever.
      void transport.close();
      throw error;
    }
    // The client reads the answer to the new handshake without passing it on, so that request would stay pending.
    this.#pending.clear();
    this.#hasSessionId = transport.sessionId !== undefined;
    client.onclose = () => this.#lose(new Error(CLOSED));
    if (this.#remote) client.onerror = (error) => this.#checkStillConnected(error);
    if (client.getProtocolEra() === 'modern' && client.getServerCapabilities()?.tools?.listChanged) {
      // If the server refuses, Refresh still finds its new tools.
      this.#listenForToolChanges().catch(() => undefined);
    }
  }

  /**
   * In the new MCP revision, a server reports changes to its tools only on a stream that the client opens. A proxy may
   * close that stream at any time, so this opens it again.
   */
  async #listenForToolChanges(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      const subscription = await this.client.listen({ toolsListChanged: true });
      await subscription.closed;
      await sleep(RELISTEN_MS, undefined, { ref: false, signal: this.#closed.signal });
      // The tools may have changed while no stream was open.
      this.#listeners.onToolsChanged();
    }
  }

  /** HTTP keeps no connection open whose end would show that the server has gone. So after an error, this pings it. */
  #checkStillConnected(error: Error): void {
    // The older SSE transport does have a connection, its event stream, and this error means that it broke.
    if (error instanceof SseError) this.#lose(new Error(CLOSED));
    if (this.#closed.signal.aborted) return;
    if (this.#runningPing) return;
    this.#runningPing = ping(this.client)
      .catch((cause) => {
        // A server that is slow, or that answers the ping with an error, is still there.
        const isSlow = cause instanceof SdkError && cause.code === SdkErrorCode.RequestTimeout;
        const hasAnswered = cause instanceof ProtocolError;
        if (!isSlow && !hasAnswered) this.#lose(cause);
      })
      .finally(() => {
        this.#runningPing = undefined;
      });
  }

  /** Fails a request whose HTTP reply has ended without an answer. */
  async #replyEnded(id: RequestId): Promise<void> {
    // The answer may be in the reply's last bytes, so the SDK gets a moment to read them.
    await sleep(20, undefined, { ref: false });
    if (!this.#pending.has(id)) return;
    // A ping that is under way may find that the whole server has gone. That is the better message, so wait for it.
    await Promise.race([this.#runningPing, sleep(1000, undefined, { ref: false })]);
    this.#pending.fail(
      id,
      'The server closed its reply without an answer. It may have acted anyway. Look at its log, and at any proxy in front of it.',
    );
  }

  /** Closes the session and tells the listener that the server has gone, unless the session is closed already. */
  #lose(error: unknown): void {
    if (this.#closed.signal.aborted) return;
    this.#lost = this.explain(error);
    void this.close();
    this.#listeners.onLost(this.#lost);
  }
}
