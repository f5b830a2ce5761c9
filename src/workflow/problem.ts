export interface Finding {
  /** Stable: programs match on it. */
  code: string;
  severity: 'error' | 'warning';
  message: string;
}

export interface Problem extends Finding {
  nodeId?: string;
  /** The sub-flow that the problem is in; absent for the main flow. */
  flowId?: string;
  hookId?: string;
}

export const error = (code: string, message: string): Finding => ({ code, severity: 'error', message });
export const warning = (code: string, message: string): Finding => ({ code, severity: 'warning', message });

export const hasErrors = (problems: readonly Finding[]): boolean =>
  problems.some(({ severity }) => severity === 'error');
