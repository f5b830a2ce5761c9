import type { ReactNode } from 'react';
import type { McpHook } from '../../../workflow/hooks.ts';
import type { Rule } from '../../../workflow/rules.ts';
import { emptyRule, RuleFields } from '../../kinds/fields/RuleFields.tsx';
import { useToolOutputs } from '../../servers/store.ts';
import { currentWorkflow } from '../../store/document.ts';
import { Checkbox } from '../../ui/Field.tsx';
import { variablesOn } from './triggers.ts';

/** Edits the rule that a tool's result must fit for the hook to pass. */
export function HookExpectation({ hook, onChange }: { hook: McpHook; onChange(expect?: Rule): void }): ReactNode {
  const fields = useToolOutputs(hook.action).map((field) => ({
    path: `result.${field.name}`,
    detail: 'A field',
    field,
  }));
  const resultVariables = [{ path: 'result', detail: 'What the tool returned' }, ...fields];
  return (
    <div className="stack">
      <Checkbox
        label="Pass only if the result fits a rule"
        hint={!hook.expect && 'Without one, it passes unless the tool reports an error.'}
        checked={Boolean(hook.expect)}
        onChange={({ target }) => onChange(target.checked ? emptyRule('{{result}}') : undefined)}
      />
      {hook.expect && (
        <RuleFields
          rule={hook.expect}
          variables={[...resultVariables, ...variablesOn(currentWorkflow(), hook.when)]}
          onChange={onChange}
        />
      )}
    </div>
  );
}
