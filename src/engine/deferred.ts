/** A stored value that is read only when it is needed, such as the result of an earlier item in a long for-each. */
export class DeferredValue {
  readonly read: () => unknown;

  constructor(read: () => unknown) {
    this.read = read;
  }

  /** An item's snapshot that holds this value is stored with the real one. */
  toJSON(): unknown {
    return this.read();
  }
}

export const readIfDeferred = (value: unknown): unknown => (value instanceof DeferredValue ? value.read() : value);
