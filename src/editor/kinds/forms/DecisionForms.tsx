import type { ReactNode } from 'react';
import type { Branch } from '../../../workflow/kinds/branches.ts';
import { newId } from '../../../workflow/names.ts';
import { Checkbox } from '../../ui/Field.tsx';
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
        onChange={({ target }) => set({ multiSelect: target.checked }, false)}
      />
      <Checkbox
        label="Let the agent suggest the options"
        checked={Boolean(data.useAiSuggestions)}
        onChange={({ target }) => set({ useAiSuggestions: target.checked }, false)}
      />
    </>
  );
}
