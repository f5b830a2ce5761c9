import type { ComponentProps, ReactNode } from 'react';
import { currentWorkflow } from '../../store/document.ts';
import { type VariableOption, variableOptions } from '../../store/variables.ts';
import { currentFlow, useView } from '../../store/view.ts';
import { VariableInput } from '../../text/VariableInput.tsx';
import { Field } from '../../ui/Field.tsx';

interface StepTextProps extends Pick<ComponentProps<'textarea'>, 'placeholder' | 'rows' | 'className' | 'ref'> {
  label: string;
  mono?: boolean;
  hint?: string;
  value: string | undefined;
  onChange(value: string): void;
}

function variablesOfSelectedStep(): VariableOption[] {
  const [nodeId] = useView.getState().selectedNodes;
  return variableOptions(currentWorkflow(), currentFlow(), nodeId);
}

/** Text of the selected step, in which `{{` offers inputs and other steps. */
export function StepText({ label, hint, value = '', ...rest }: StepTextProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <VariableInput value={value} variables={variablesOfSelectedStep} {...rest} />
    </Field>
  );
}
