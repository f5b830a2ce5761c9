import type { ReactNode } from 'react';
import { routesByAnswer } from '../../../workflow/kinds/ask-user-question.ts';
import type { Branch } from '../../../workflow/kinds/branches.ts';
import type { DataOf } from '../../../workflow/kinds/index.ts';
import { newId } from '../../../workflow/names.ts';
import { undo } from '../../store/document.ts';
import { currentFlow } from '../../store/view.ts';
import { Checkbox } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { toast } from '../../ui/notices.ts';
import { PortList } from '../fields/PortList.tsx';
import { StepText } from '../fields/StepText.tsx';
import type { FormProps } from './form.ts';

export const IfElseForm = (props: FormProps<'ifElse'>): ReactNode => <DecisionForm {...props} isSwitch={false} />;
export const SwitchForm = (props: FormProps<'switch'>): ReactNode => <DecisionForm {...props} isSwitch />;

function DecisionForm({
  node: { data },
  set,
  isSwitch,
}: FormProps<'ifElse' | 'switch'> & { isSwitch: boolean }): ReactNode {
  const create = (): Branch => ({ id: newId('branch'), label: `Case ${data.branches.length}`, condition: '' });
  return (
    <>
      <StepText
        label="What to look at"
        rows={1}
        placeholder="The test results"
        value={data.evaluationTarget}
        onChange={(evaluationTarget) => set({ evaluationTarget })}
      />
      <PortList
        noun="branch"
        items={data.branches}
        create={isSwitch || data.branches.length !== 2 ? create : undefined}
        isPinned={({ isDefault }) => Boolean(isDefault)}
        onChange={(branches, typed) => set({ branches }, typed)}
      >
        {(branch, setBranch, index) => {
          const isOtherwise = isSwitch ? branch.isDefault : index === 1;
          return (
            <StepText
              label="Condition"
              rows={1}
              placeholder={isOtherwise ? 'Otherwise' : 'Taken when…'}
              value={branch.condition}
              onChange={(condition) => setBranch({ condition })}
            />
          );
        }}
      </PortList>
    </>
  );
}

export function AskUserForm({ node: { data }, set }: FormProps<'askUserQuestion'>): ReactNode {
  function setStyle(patch: Partial<DataOf<'askUserQuestion'>>): void {
    const before = currentFlow().connections.length;
    set(patch, false);
    const lost = before - currentFlow().connections.length;
    const ports = routesByAnswer({ ...data, ...patch }) ? 'one port for each option' : 'a single port';
    if (lost)
      toast(`The question now has ${ports}; ${counted(lost, 'wire')} removed.`, {
        action: { label: 'Undo', run: undo },
      });
  }

  return (
    <>
      <StepText
        label="Question"
        rows={1}
        value={data.questionText}
        onChange={(questionText) => set({ questionText })}
      />
      {!data.useAiSuggestions && (
        <PortList
          noun="option"
          items={data.options}
          create={() => ({ id: newId('option'), label: `Option ${data.options.length + 1}`, description: '' })}
          onChange={(options, typed) => set({ options }, typed)}
        >
          {(option, setOption) => (
            <StepText
              label="Description"
              rows={1}
              value={option.description}
              onChange={(description) => setOption({ description })}
            />
          )}
        </PortList>
      )}
      <Checkbox
        label="Allow several answers"
        checked={Boolean(data.multiSelect)}
        onChange={({ target }) => setStyle({ multiSelect: target.checked })}
      />
      <Checkbox
        label="Let the agent suggest the options"
        checked={Boolean(data.useAiSuggestions)}
        onChange={({ target }) => setStyle({ useAiSuggestions: target.checked })}
      />
    </>
  );
}
