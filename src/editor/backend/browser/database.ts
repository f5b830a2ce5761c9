import { createStore, promisifyRequest } from 'idb-keyval';
import { UserError } from '../../../workflow/errors.ts';
import { takingTurns } from '../timing.ts';

export interface Records {
  get<Value>(key: string): Promise<Value | undefined>;
  set(key: string, value: unknown): void;
  delete(key: string): void;
}

export interface Database {
  isLasting: boolean;
  /** No other tab comes between the reads and writes of `work`, which may await nothing but `get`. */
  transact<Result>(mode: IDBTransactionMode, work: (records: Records) => Promise<Result>): Promise<Result>;
}

/** IndexedDB, or where the browser blocks it, memory. */
export async function openDatabase(): Promise<Database> {
  const database = indexedDatabase();
  return database.transact('readonly', async () => database).catch(inMemory);
}

function indexedDatabase(): Database {
  const store = createStore('runsheet-web', 'records');
  return {
    isLasting: true,
    async transact(mode, work) {
      try {
        return await store(mode, async (objects) => {
          const records: Records = {
            get: (key) => promisifyRequest(objects.get(key)),
            set: (key, value) => objects.put(value, key),
            delete: (key) => objects.delete(key),
          };
          const [result] = await Promise.all([work(records), promisifyRequest(objects.transaction)]);
          return result;
        });
      } catch (error) {
        throw error instanceof DOMException ? new UserError('failed', causeOf(error)) : error;
      }
    },
  };
}

function causeOf({ name }: DOMException): string {
  return name === 'QuotaExceededError'
    ? 'This browser’s storage is full. Delete workflows and empty the trash, or free some disk space.'
    : `This browser’s storage cannot be used (${name}). Download your work, then reload the page.`;
}

function inMemory(): Database {
  const values = new Map<string, unknown>();
  const inTurn = takingTurns();
  const records: Records = {
    get: async <Value>(key: string) => values.get(key) as Value | undefined,
    set: (key, value) => values.set(key, value),
    delete: (key) => values.delete(key),
  };
  addEventListener('beforeunload', (event) => values.size > 0 && event.preventDefault());
  return { isLasting: false, transact: (_mode, work) => inTurn(() => work(records)) };
}
