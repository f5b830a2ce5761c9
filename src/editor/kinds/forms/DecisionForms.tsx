import type { ReactNode } from 'react';
import type { Branch } from '../../../workflow/kinds/branches.ts';
import { newId } from '../../../workflow/names.ts';
import { partsOf, type SingleRule } from '../../../workflow/rules.ts';
import { patched } from '../../../workflow/values.ts';
import { offerUndo } from '../../store/document.ts';
import { Checkbox } from '../../ui/Field.tsx';
import { ChoiceField } from '../fields/ChoiceField.tsx';
import { PortList } from '../fields/PortList.tsx';
import { emptyRule } from '../fields/RuleFields.tsx';
import { StepRule } from '../fields/StepRule.tsx';
import { StepText } from '../fields/StepText.tsx';
import type { FormProps } from './form.ts';

export const IfElseForm = (props: FormProps<'ifElse'>): ReactNode => <DecisionForm {...props} isSwitch={false} />;
export const SwitchForm = (props: FormProps<'switch'>): ReactNode => <DecisionForm {...props} isSwitch />;

const DECIDERS = { '': 'The agent’s judgement', rules: 'A rule on a value' };

const rulesOf = (branches: Branch[]): SingleRule[] => branches.flatMap(({ rule }) => partsOf(rule));

function nextCase(branches: Branch[]): Branch {
  // The count includes a switch's "otherwise" branch, so it is already the number of the new case.
  const branch: Branch = { id: newId('branch'), label: `Case ${branches.length}`, condition: '' };
  // A new case most likely tests the same value as the one before it.
  const lastRule = rulesOf(branches).at(-1);
  return lastRule ? { ...branch, rule: emptyRule(lastRule.value) } : branch;
}

/** The form of an if/else or a switch. It shows rules if any branch has one, and otherwise conditions for the agent. */
function DecisionForm({
  node: { id, data },
  set,
  isSwitch,
}: FormProps<'ifElse' | 'switch'> & { isSwitch: boolean }): ReactNode {
  const rules = rulesOf(data.branches);
  const hasRules = rules.length > 0;
  // The branches of an if/else are fixed, unless its file has the wrong number of them.
  const canChangeBranches = isSwitch || data.branches.length !== 2;
  // A switch marks its "otherwise" branch. In an if/else it is the second one.
  const isOtherwise = ({ isDefault }: Branch, index: number): boolean => (isSwitch ? Boolean(isDefault) : index === 1);

  /** Switches between rules and the agent's judgement. The conditions are kept, but any rules are discarded. */
  function decideBy(decider: string | undefined): void {
    const usesRules = decider === 'rules';
    const branches = data.branches.map((branch, index) =>
      patched(branch, {
        condition: branch.condition ?? '',
        rule: usesRules && !isOtherwise(branch, index) ? emptyRule() : undefined,
      }),
    );
    set({ branches }, 'click');
    const hadFilledRules = rules.some(({ value }) => value);
    if (hadFilledRules) offerUndo('Removed the rules');
  }

  return (
    <>
      {/* `data-preset` makes `focusInspector` skip this menu. */}
      <div data-preset>
        <ChoiceField label="Decided by" choices={DECIDERS} value={hasRules ? 'rules' : ''} onChange={decideBy} />
      </div>
      {/* Rules do not use this text, so with rules it is shown only if the step already has one. */}
      {(!hasRules || data.evaluationTarget) && (
        <StepText
          label="What to look at"
          rows={1}
          placeholder="The test results"
          value={data.evaluationTarget}
          onChange={(evaluationTarget) => set({ evaluationTarget })}
        />
      )}
      <PortList
        noun="branch"
        items={data.branches}
        create={canChangeBranches ? () => nextCase(data.branches) : undefined}
        isPinned={({ isDefault }) => Boolean(isDefault)}
        onChange={(branches, by) => set({ branches }, by)}
      >
        {(branch, setBranch, index) => {
          const props = { branch, isOtherwise: isOtherwise(branch, index), onChange: setBranch };
          return hasRules ? <BranchRule {...props} nodeId={id} /> : <BranchCondition {...props} />;
        }}
      </PortList>
    </>
  );
}

interface BranchProps {
  branch: Branch;
  isOtherwise: boolean;
  onChange(patch: Partial<Branch>): void;
}

function BranchRule({ nodeId, branch, isOtherwise, onChange }: BranchProps & { nodeId: string }): ReactNode {
  if (isOtherwise && !branch.rule) return <p className="note">Otherwise</p>;
  return <StepRule nodeId={nodeId} rule={branch.rule} onChange={(rule) => onChange({ rule })} />;
}

function BranchCondition({ branch, isOtherwise, onChange }: BranchProps): ReactNode {
  return (
    <StepText
      label="Condition"
      rows={1}
      placeholder={isOtherwise ? 'Otherwise' : 'Taken when…'}
      value={branch.condition}
      onChange={(condition) => onChange({ condition })}
    />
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
          onChange={(options, by) => set({ options }, by)}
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
        onChange={({ target }) => set({ multiSelect: target.checked }, 'click')}
      />
      <Checkbox
        label="Let the agent suggest the options"
        checked={Boolean(data.useAiSuggestions)}
        onChange={({ target }) => set({ useAiSuggestions: target.checked }, 'click')}
      />
    </>
  );
}
