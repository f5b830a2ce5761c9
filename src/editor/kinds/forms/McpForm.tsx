import type { ReactNode } from 'react';
import type { NodeOf } from '../../../workflow/node.ts';
import { panelOnDemand } from '../../store/on-demand.tsx';

const StepSummary = panelOnDemand(() => import('../../wizard/StepSummary.tsx'));

export function McpForm({ node }: { node: NodeOf<'mcp'> }): ReactNode {
  return <StepSummary key={node.id} node={node} />;
}
