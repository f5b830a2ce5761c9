import type { ComponentType, ReactNode } from 'react';
import { updateNodeData } from '../../../workflow/edits/nodes.ts';
import type { KindName } from '../../../workflow/kinds/index.ts';
import type { NodeOf } from '../../../workflow/node.ts';
import { applyEdit } from '../../store/document.ts';
import { useView } from '../../store/view.ts';
import { CodexForm } from './CodexForm.tsx';
import { AskUserForm, DecisionForm } from './DecisionForms.tsx';
import type { FormProps } from './form.ts';
import { McpForm } from './McpForm.tsx';
import { SkillForm } from './SkillForm.tsx';
import { SubAgentForm } from './SubAgentForm.tsx';
import { SubFlowForm } from './SubFlowForm.tsx';
import { BranchSessionForm, NoteForm, PromptForm, StartForm } from './TextForms.tsx';

const FORMS: { [Name in KindName]: ComponentType<FormProps<Name>> | null } = {
  start: StartForm,
  end: null,
  prompt: PromptForm,
  mcp: McpForm,
  subAgent: SubAgentForm,
  skill: SkillForm,
  subAgentFlow: SubFlowForm,
  codex: CodexForm,
  ifElse: DecisionForm,
  switch: DecisionForm,
  askUserQuestion: AskUserForm,
  branchSession: BranchSessionForm,
  group: null,
  note: NoteForm,
};

export function setStepData(nodeId: string, patch: Record<string, unknown>, typed = true): void {
  const mergeKey = typed ? `${nodeId} ${Object.keys(patch)}` : undefined;
  applyEdit((workflow) => updateNodeData(workflow, nodeId, patch, useView.getState().flowId), mergeKey);
}

export function StepForm<Name extends KindName>({ node }: { node: NodeOf<Name> }): ReactNode {
  const Form: ComponentType<FormProps<Name>> | null = FORMS[node.type];
  return Form && <Form node={node} set={(patch, typed) => setStepData(node.id, patch, typed)} />;
}
