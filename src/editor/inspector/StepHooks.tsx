import type { ReactNode } from 'react';

export function StepHooks(_props: { nodeId: string }): ReactNode {
  return null;
}
