/** One change that reading made to a file. */
export interface Repair {
  /** Stable: programs match on it. */
  code: string;
  message: string;
  nodeId?: string;
  /** The sub-flow that the change is in; absent for the main flow. */
  flowId?: string;
}
