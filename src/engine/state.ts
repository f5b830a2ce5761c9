import type { InternalEvent } from './events.ts';
import type { Progress } from './progress.ts';
import type { RunRecord } from './record.ts';

export interface RunState {
  record: RunRecord;
  progress: Progress;
  /**
   * Exact values, which may be secret. A variable is stored under its path, and a tool call under its queue's id. A
   * command has `env-ID`. A for-each has `items-ID`, `result-N-ID` for each item, `last-ID` for the current item's
   * latest result, and `redo-ID` for the items to repeat. An item's result may be a `DeferredValue`.
   * `engine/outcomes.ts` has the names of the values that say which steps and items failed.
   */
  values: Record<string, unknown>;
  /** The internal events that wait for one of Runsheet's tool calls to end. Any other event drops them. */
  pausedEvents?: InternalEvent[];
}
