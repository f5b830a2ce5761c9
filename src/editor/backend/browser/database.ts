import { createStore, promisifyRequest } from 'idb-keyval';
import { UserError } from '../../../workflow/errors.ts';
import { createTaskQueue } from '../timing.ts';

export interface Records {
  get<Value>(key: string): Promise<Value | undefined>;
  set(key: string, value: unknown): void;
  delete(key: string): void;
}

export interface Database {
  isPersistent: boolean;
  /** Runs `work` atomically. It must await nothing but `get`, or IndexedDB ends the transaction early. */
  transact<Result>(mode: IDBTransactionMode, work: (records: Records) => Promise<Result>): Promise<Result>;
}

/** Uses IndexedDB, or memory if the browser blocks it. */
export async function openDatabase(): Promise<Database> {
  const database = indexedDatabase();
  try {
    // Only a transaction shows whether IndexedDB can be used.
    await database.transact('readonly', async () => undefined);
    return database;
  } catch {
    return inMemory();
  }
}

function indexedDatabase(): Database {
  const store = createStore('runsheet-web', 'records');
  return {
    isPersistent: true,
    async transact(mode, work) {
      try {
        return await store(mode, async (objects) => {
          const records: Records = {
            get: (key) => promisifyRequest(objects.get(key)),
            set: (key, value) => objects.put(value, key),
            delete: (key) => objects.delete(key),
          };
          // Also wait for the transaction to commit, since a write can still fail then, as when the storage is full.
          const [result] = await Promise.all([work(records), promisifyRequest(objects.transaction)]);
          return result;
        });
      } catch (error) {
        throw error instanceof DOMException ? new UserError('failed', storageErrorMessage(error)) : error;
      }
    },
  };
}

function storageErrorMessage({ name }: DOMException): string {
  return name === 'QuotaExceededError'
    ? 'This browser’s storage is full. Delete workflows and empty the trash, or free some disk space.'
    : `This browser’s storage cannot be used (${name}). Download your work, then reload the page.`;
}

function inMemory(): Database {
  const values = new Map<string, unknown>();
  const enqueue = createTaskQueue();
  const records: Records = {
    get: async <Value>(key: string) => values.get(key) as Value | undefined,
    set: (key, value) => values.set(key, value),
    delete: (key) => values.delete(key),
  };
  // Closing the page loses everything, so the browser asks first.
  addEventListener('beforeunload', (event) => {
    if (values.size > 0) event.preventDefault();
  });
  return { isPersistent: false, transact: (_mode, work) => enqueue(() => work(records)) };
}
