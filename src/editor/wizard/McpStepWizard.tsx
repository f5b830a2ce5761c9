import { type ReactNode, useEffect, useState } from 'react';
import { setStepAction } from '../../workflow/edits/mcp-actions.ts';
import { nodesById } from '../../workflow/flows.ts';
import type { McpAction, McpMode, ServerTool } from '../../workflow/mcp/action.ts';
import { holdsAction, titleOf } from '../../workflow/node.ts';
import { liveDrift } from '../servers/health.ts';
import { useServers } from '../servers/store.ts';
import { markTypedByUser } from '../store/command-trust.ts';
import { applyEdit, currentWorkflow } from '../store/document.ts';
import { mergeEdit } from '../store/merge-edit.ts';
import { variableOptions } from '../store/variables.ts';
import { closeDialog, currentFlow, useView } from '../store/view.ts';
import { toastError } from '../ui/notices.ts';
import { withFieldsAndSample } from './fields-and-sample.ts';
import { McpWizard } from './McpWizard.tsx';
import type { FieldsAndSample } from './try/picks.ts';

interface McpStepWizardProps {
  nodeId: string;
  mode?: McpMode;
  preset?: ServerTool;
  /** Removes a step that was added just now, and would be left empty. */
  onCancel?(): void;
}

export default function McpStepWizard({ nodeId, mode, preset, onCancel }: McpStepWizardProps): ReactNode {
  const [fieldsAndSample, setFieldsAndSample] = useState<FieldsAndSample>({});
  // Finish edits the workflow as it was when the wizard opened, and merges that edit with any later changes.
  const [base] = useState(currentWorkflow);
  const [node] = useState(() => nodesById(currentFlow()).get(nodeId));
  const isMcp = holdsAction(node);
  useEffect(() => {
    // There is nothing to set up if the step is gone, or is no longer an MCP step.
    if (!isMcp) closeDialog();
  }, [isMcp]);
  if (!isMcp) return null;

  function finish(action: McpAction): void {
    const place = { nodeId, flowId: useView.getState().flowId };
    const toolChangesOnServer = liveDrift(useServers.getState(), action);
    const withAction = setStepAction(base, place, action, toolChangesOnServer);
    const edited = withFieldsAndSample(withAction, nodeId, fieldsAndSample, place.flowId);
    // The user made this edit, so a direct step that was trusted stays trusted.
    markTypedByUser(nodeId);
    mergeEdit({ base, edited }, (merged) => {
      if (applyEdit(() => merged)) closeDialog();
    }).catch(toastError);
  }

  function cancel(): void {
    closeDialog();
    onCancel?.();
  }

  // `fieldsAndSample.outputs` is present but undefined when the user has removed the last field.
  const outputs = 'outputs' in fieldsAndSample ? fieldsAndSample.outputs : node.outputs;
  const changeFieldsAndSample = (change: FieldsAndSample): void =>
    setFieldsAndSample((earlier) => ({ ...earlier, ...change }));

  return (
    <McpWizard
      title={node.data.serverId ? `Edit ${titleOf(node)}` : 'Set up an MCP step'}
      value={node.data}
      mode={mode}
      preset={preset}
      resultFields={{ outputs, onChange: changeFieldsAndSample }}
      variables={() => variableOptions(currentWorkflow(), currentFlow(), nodeId)}
      onFinish={finish}
      onCancel={cancel}
    />
  );
}
