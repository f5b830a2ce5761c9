import { LogIn } from 'lucide-react';
import type { ReactNode } from 'react';
import { updateSubFlow } from '../../../workflow/edits/flow.ts';
import { ensureSubFlow, updateNodeData } from '../../../workflow/edits/nodes.ts';
import { nameRefusal } from '../../../workflow/edits/rename.ts';
import { callersBySubFlow } from '../../../workflow/flows.ts';
import { titleOf } from '../../../workflow/node.ts';
import { applyEdit, useDocument } from '../../store/document.ts';
import { openFlow, useView } from '../../store/view.ts';
import { SecretNote } from '../../text/SecretNote.tsx';
import { Button } from '../../ui/Button.tsx';
import { Field, TextArea } from '../../ui/Field.tsx';
import { AgentOptions } from '../fields/AgentOptions.tsx';
import { ChoiceField } from '../fields/ChoiceField.tsx';
import { NameField } from '../fields/NameField.tsx';
import type { FormProps } from './form.ts';

const NEW_FLOW = 'a new sub-flow';

export function SubFlowForm({ node: { id, data }, set }: FormProps<'subAgentFlow'>): ReactNode {
  const flows = useDocument(({ workflow }) => workflow.subAgentFlows) ?? [];
  const chosen = flows.find((flow) => flow.id === data.subAgentFlowId);
  const otherCallers = useDocument(({ workflow }) => {
    const callers = callersBySubFlow(workflow).get(data.subAgentFlowId) ?? [];
    const others = callers.filter((node) => node.id !== id);
    return others.map((node) => `“${titleOf(node)}”`).join(', ');
  });

  function choose(choice = ''): void {
    const { flowId } = useView.getState();
    const isNew = choice === NEW_FLOW;
    applyEdit((workflow) => {
      // For a new sub-flow the id is cleared first, because `ensureSubFlow` creates one only for a step that has none.
      const changed = updateNodeData(workflow, id, { subAgentFlowId: isNew ? '' : choice }, flowId);
      return isNew ? ensureSubFlow(changed, id, flowId) : changed;
    });
  }

  return (
    <>
      <ChoiceField
        label="Sub-flow"
        hint={otherCallers ? `Also run by ${otherCallers}. A change to it affects every step that runs it.` : undefined}
        choices={{ ...Object.fromEntries(flows.map((flow) => [flow.id, flow.name])), [NEW_FLOW]: 'New sub-flow…' }}
        value={data.subAgentFlowId}
        onChange={choose}
      />
      {chosen && (
        <>
          <Button icon={LogIn} onClick={() => openFlow(chosen.id)}>
            Open sub-flow
          </Button>
          <NameField
            label="Sub-flow name"
            value={chosen.name}
            refusal={(name) => nameRefusal(name, flows)}
            onCommit={(name) => applyEdit((workflow) => updateSubFlow(workflow, chosen.id, { name }))}
          />
        </>
      )}
      <Field label="Description">
        <TextArea
          rows={1}
          value={data.description ?? ''}
          onChange={({ target }) => set({ description: target.value })}
        />
        <SecretNote text={data.description} />
      </Field>
      <AgentOptions data={data} set={set} />
    </>
  );
}
