import type { ReactNode } from 'react';
import type { NodeOf } from '../../../workflow/node.ts';
import { panelOnDemand } from '../../store/on-demand.tsx';
import { DirectFields } from './DirectFields.tsx';

const StepSummary = panelOnDemand(() => import('../../wizard/StepSummary.tsx'));

export function McpForm({ node }: { node: NodeOf<'mcp'> }): ReactNode {
  return (
    <StepSummary key={node.id} node={node}>
      <DirectFields node={node} />
    </StepSummary>
  );
}
