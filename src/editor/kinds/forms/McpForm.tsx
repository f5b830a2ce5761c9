import { lazy, type ReactNode, Suspense } from 'react';
import type { NodeOf } from '../../../workflow/node.ts';

const StepSummary = lazy(() => import('../../wizard/StepSummary.tsx'));

export function McpForm({ node }: { node: NodeOf<'mcp'> }): ReactNode {
  return (
    <Suspense>
      <StepSummary key={node.id} node={node} />
    </Suspense>
  );
}
