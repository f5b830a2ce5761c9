import type { ComponentType, ReactNode } from 'react';
import { updateNodeData } from '../../workflow/edits/nodes.ts';
import type { KindName } from '../../workflow/kinds/index.ts';
import type { NodeOf } from '../../workflow/node.ts';
import { applyEdit } from '../store/document.ts';
import { useView } from '../store/view.ts';
import { CodexForm } from './forms/CodexForm.tsx';
import { CommandForm } from './forms/CommandForm.tsx';
import { AskUserForm, IfElseForm, SwitchForm } from './forms/DecisionForms.tsx';
import { EndForm } from './forms/EndForm.tsx';
import { ForEachForm } from './forms/ForEachForm.tsx';
import type { EditedBy, FormProps } from './forms/form.ts';
import { typingMergeKey } from './forms/form.ts';
import { McpForm } from './forms/McpForm.tsx';
import { SkillForm } from './forms/SkillForm.tsx';
import { SubAgentForm } from './forms/SubAgentForm.tsx';
import { SubFlowForm } from './forms/SubFlowForm.tsx';
import { BranchSessionForm, NoteForm, PromptForm, StartForm } from './forms/TextForms.tsx';
import { WorkflowCallForm } from './forms/WorkflowCallForm.tsx';

const FORMS: { [Name in KindName]: ComponentType<FormProps<Name>> | undefined } = {
  prompt: PromptForm,
  mcp: McpForm,
  shell: CommandForm,
  subAgent: SubAgentForm,
  skill: SkillForm,
  subAgentFlow: SubFlowForm,
  workflow: WorkflowCallForm,
  codex: CodexForm,
  ifElse: IfElseForm,
  switch: SwitchForm,
  forEach: ForEachForm,
  askUserQuestion: AskUserForm,
  branchSession: BranchSessionForm,
  start: StartForm,
  end: EndForm,
  group: undefined,
  note: NoteForm,
};

export function setStepData(nodeId: string, patch: Record<string, unknown>, by: EditedBy = 'typing'): void {
  const mergeKey = by === 'typing' ? typingMergeKey(nodeId, Object.keys(patch)) : undefined;
  applyEdit((workflow) => updateNodeData(workflow, nodeId, patch, useView.getState().flowId), mergeKey);
}

export function StepForm<Name extends KindName>({ node }: { node: NodeOf<Name> }): ReactNode {
  const Form: ComponentType<FormProps<Name>> | undefined = FORMS[node.type];
  return Form && <Form node={node} set={(patch, by) => setStepData(node.id, patch, by)} />;
}
