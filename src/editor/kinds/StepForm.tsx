import type { ReactNode } from 'react';
import { updateNodeData } from '../../workflow/edits/nodes.ts';
import type { KindName } from '../../workflow/kinds/index.ts';
import type { NodeOf } from '../../workflow/node.ts';
import { applyEdit } from '../store/document.ts';
import { useView } from '../store/view.ts';
import { ENTRIES } from './entries.ts';

export function setStepData(nodeId: string, patch: Record<string, unknown>, typed = true): void {
  const mergeKey = typed ? `${nodeId} ${Object.keys(patch)}` : undefined;
  applyEdit((workflow) => updateNodeData(workflow, nodeId, patch, useView.getState().flowId), mergeKey);
}

export function StepForm<Name extends KindName>({ node }: { node: NodeOf<Name> }): ReactNode {
  const { Form } = ENTRIES[node.type];
  return Form && <Form node={node} set={(patch, typed) => setStepData(node.id, patch, typed)} />;
}
