import type { Topic } from '../../../server/contract.ts';
import { UserError } from '../../../workflow/errors.ts';
import { BackendError } from '../backend.ts';
import type { Database } from './database.ts';
import { BrowserStorage } from './storage.ts';

type Work<Result> = (storage: BrowserStorage) => Result | Promise<Result>;

export function rethrowAsBackendError(error: unknown): never {
  throw error instanceof UserError ? new BackendError(error.kind, error.message) : error;
}

let hasAskedToKeepStorage = false;

/**
 * Asks the browser, once, not to clear this site's storage when space is short. Firefox shows the user a prompt for
 * that, so it is called after a change is stored, not when the page loads.
 */
function askToKeepStorage(): void {
  if (hasAskedToKeepStorage) return;
  hasAskedToKeepStorage = true;
  // Over plain HTTP there is no `navigator.storage`. A refusal is ignored, since the storage works without this.
  navigator.storage?.persist().catch(() => undefined);
}

/** Reads and changes the stored workflows, one transaction at a time, and reports each change to every tab. */
export class BrowserProject {
  private readonly listeners = new Set<{ topic: Topic; listener(): void }>();
  private readonly otherTabs: BroadcastChannel | undefined;

  constructor(readonly database: Database) {
    this.otherTabs = database.isPersistent ? new BroadcastChannel('runsheet') : undefined;
    this.otherTabs?.addEventListener('message', ({ data }) => this.notifyListeners(data));
  }

  read<Result>(work: Work<Result>): Promise<Result> {
    return this.transact('readonly', work);
  }

  async change<Result>(work: Work<Result>): Promise<Result> {
    const result = await this.transact('readwrite', work);
    this.notifyAllTabs('workflows', 'scenarios');
    askToKeepStorage();
    return result;
  }

  /** Returns a function that unsubscribes. */
  onChange(topic: Topic, listener: () => void): () => void {
    const entry = { topic, listener };
    this.listeners.add(entry);
    return () => this.listeners.delete(entry);
  }

  notifyAllTabs(...topics: Topic[]): void {
    this.otherTabs?.postMessage(topics);
    this.notifyListeners(topics);
  }

  private notifyListeners(topics: Topic[]): void {
    for (const { topic, listener } of [...this.listeners]) {
      if (topics.includes(topic)) listener();
    }
  }

  private transact<Result>(mode: IDBTransactionMode, work: Work<Result>): Promise<Result> {
    return this.database
      .transact(mode, async (records) => work(await BrowserStorage.in(records)))
      .catch(rethrowAsBackendError);
  }
}
