import type { ReactNode } from 'react';
import { doesWork, type WorkflowNode } from '../../workflow/node.ts';
import { type OnlyIf, onlyIfInWords } from '../../workflow/only-if.ts';
import { ChoiceField } from '../kinds/fields/ChoiceField.tsx';
import { emptyRule } from '../kinds/fields/RuleFields.tsx';
import { StepRule } from '../kinds/fields/StepRule.tsx';
import { StepText } from '../kinds/fields/StepText.tsx';
import { offerUndo } from '../store/document.ts';
import { editNode } from './edit-node.ts';

const CHOICES = { '': 'Always', rule: 'Only if a rule holds', condition: 'Only if the agent judges so' };

function choiceOf(onlyIf: OnlyIf | undefined): keyof typeof CHOICES {
  if (!onlyIf) return '';
  return onlyIf.rule ? 'rule' : 'condition';
}

function emptyOnlyIf(choice: string | undefined): OnlyIf | undefined {
  if (!choice) return undefined;
  return choice === 'rule' ? { rule: emptyRule() } : { condition: '' };
}

/** When a step runs. On a step that does no work it is shown only if the file has it, so that it can be removed. */
export function StepOnlyIf({ node }: { node: WorkflowNode }): ReactNode {
  const { id, onlyIf } = node;
  if (!doesWork(node) && !onlyIf) return null;

  const setOnlyIf = (next: OnlyIf): void => editNode(id, { onlyIf: next }, 'only if');

  function choose(choice: string | undefined): void {
    const wasFilledIn = onlyIf !== undefined && onlyIfInWords(onlyIf) !== '';
    editNode(id, { onlyIf: emptyOnlyIf(choice) });
    if (wasFilledIn) offerUndo(`Removed the ${choiceOf(onlyIf)}`);
  }

  return (
    <div className="stack">
      <ChoiceField label="When it runs" choices={CHOICES} value={choiceOf(onlyIf)} onChange={choose} />
      {onlyIf?.rule && <StepRule nodeId={id} rule={onlyIf.rule} onChange={(rule) => setOnlyIf({ rule })} />}
      {onlyIf?.condition !== undefined && (
        <StepText
          label="Condition"
          rows={1}
          placeholder="The change touches the user interface"
          value={onlyIf.condition}
          onChange={(condition) => setOnlyIf({ condition })}
        />
      )}
      {onlyIf && <p className="note">Otherwise it is skipped: its result is empty, and the run continues after it.</p>}
    </div>
  );
}
