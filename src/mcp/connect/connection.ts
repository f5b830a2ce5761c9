import { noTools, type ParsedToolList } from '../../workflow/mcp/tool-list.ts';
import type { ServerLaunch } from '../launch.ts';
import type { ServerInfo } from '../types.ts';
import { type ConnectionFailure, McpSession } from './session.ts';
import { listTools } from './tool-list.ts';

/** Less than 5 s, so that the status is on the screen within 5 s. */
const SILENCE_SECONDS = 4;
const RELIST_DELAY_MS = 200;

type ConnectionState = Pick<ServerInfo, 'status' | 'reason' | 'stderr' | 'toolCount'>;

/** A server's status and tools, from one attempt to connect until it is lost or closed. */
export class ServerConnection {
  state: ConnectionState = { status: 'connecting' };
  list: ParsedToolList = noTools();
  /** True until the attempt has succeeded or failed. A silent server is unavailable, but still pending. */
  isPending = true;
  readonly session: McpSession;
  readonly #onChange: () => void;
  readonly #onExpired: () => void;
  readonly #waiters = new Set<() => void>();
  #silence?: NodeJS.Timeout;
  #relist?: NodeJS.Timeout;
  #latestListingId = 0;
  /** The tools changed while they were being listed, so they must be listed again afterwards. */
  #needsAnotherListing = false;
  #hasWorked = false;
  #isClosed = false;

  /** `onExpired` is called after a failure, if the server had worked and the session has since expired. */
  constructor(launch: ServerLaunch, onChange: () => void, onExpired: () => void) {
    this.#onExpired = onExpired;
    this.#onChange = onChange;
    this.session = new McpSession(launch, {
      onLost: (failure) => this.#fail(failure),
      onToolsChanged: () => this.#relistSoon(),
    });
    this.#watchSilence();
    this.session.open().then(
      () => this.#load(),
      (error) => this.#fail(this.session.explain(error)),
    );
  }

  /** Lists the tools again, over the same connection. */
  refresh(): void {
    this.isPending = true;
    this.#set({ status: 'connecting' });
    this.#watchSilence();
    void this.#load();
  }

  /**
   * Waits until the server is available, has failed or counts as silent. A server counts as silent after `seconds`, or
   * by default `SILENCE_SECONDS` after the attempt began.
   */
  async settled(seconds?: number, signal?: AbortSignal): Promise<void> {
    const isSettled = (): boolean => {
      if (!this.isPending || signal?.aborted) return true;
      // With `seconds`, only the timer below ends the wait for a silent server.
      if (seconds !== undefined) return false;
      const isMarkedSilent = this.state.status !== 'connecting';
      return isMarkedSilent;
    };
    if (isSettled()) return;
    await new Promise<void>((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const finish = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(check);
        resolve();
      };
      const check = (): void => {
        if (isSettled()) finish();
      };
      if (seconds !== undefined) {
        timer = setTimeout(() => {
          this.#markSilent(seconds);
          finish();
        }, seconds * 1000);
      }
      this.#waiters.add(check);
      signal?.addEventListener('abort', check, { once: true });
    });
  }

  /** Replaces the reason that the user sees, for example after a failed sign-in. The status stays the same. */
  note(reason: string): void {
    this.#set({ ...this.state, reason });
  }

  close(): Promise<void> {
    this.#fail({ status: 'unavailable', reason: 'The connection was closed. Refresh to connect again.' });
    return this.session.close();
  }

  /** The delay lets one listing answer several changes that come together. */
  #relistSoon(): void {
    if (this.#relist) return;
    this.#relist = setTimeout(() => {
      this.#relist = undefined;
      if (this.isPending) this.#needsAnotherListing = true;
      else void this.#load();
    }, RELIST_DELAY_MS).unref();
  }

  #watchSilence(): void {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#markSilent(SILENCE_SECONDS), SILENCE_SECONDS * 1000);
  }

  #markSilent(seconds: number): void {
    const reason = `The server has not answered within ${seconds} s. It may be slow to start, or not be an MCP server. Wait, or check its definition.`;
    this.#set({ status: 'unavailable', reason, stderr: this.session.stderr() });
  }

  /** Lists the tools. If several listings overlap, only the latest one sets the state. */
  async #load(): Promise<void> {
    const listingId = ++this.#latestListingId;
    this.#needsAnotherListing = false;
    try {
      const list = await listTools(this.session);
      // A server that has just asked for the project's folder denies calls until it has applied that folder.
      await this.session.waitForRoot();
      if (this.#isClosed || listingId !== this.#latestListingId) return;
      this.#hasWorked = true;
      this.#conclude({ status: 'available', toolCount: list.tools.length }, list);
      // `#relistSoon` sets this if the server announced a change of its tools during the waits above.
      if (this.#needsAnotherListing) void this.#load();
    } catch (error) {
      if (listingId === this.#latestListingId) this.#fail(this.session.explain(error));
    }
  }

  /** Closes the connection for good, with the failure as its state. Only the first failure counts. */
  #fail({ isExpired, ...failure }: ConnectionFailure): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#conclude({ ...failure, stderr: this.session.stderr() }, noTools());
    void this.session.close();
    // `onExpired` connects again by itself, which is worth trying only if this server has worked before.
    if (isExpired && this.#hasWorked) this.#onExpired();
  }

  /** Ends the pending attempt with this state and these tools. */
  #conclude(state: ConnectionState, list: ParsedToolList): void {
    clearTimeout(this.#silence);
    this.isPending = false;
    this.list = list;
    this.#set(state);
  }

  #set(state: ConnectionState): void {
    this.state = state;
    for (const check of this.#waiters) check();
    this.#onChange();
  }
}
