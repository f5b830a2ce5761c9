import type { ReactNode } from 'react';
import { Field, Select } from '../../ui/Field.tsx';

interface ChoiceFieldProps {
  label: string;
  hint?: string;
  /** Maps each value to its label. The empty value means unset. */
  choices: Record<string, string>;
  value: string | undefined;
  onChange(value: string | undefined): void;
}

/** A value from a file that is not among the choices is offered too, so that it is never lost. */
export function ChoiceField({ label, hint, choices, value = '', onChange }: ChoiceFieldProps): ReactNode {
  const all = Object.hasOwn(choices, value) ? choices : { ...choices, [value]: value || 'Choose…' };
  return (
    <Field label={label} hint={hint}>
      <Select value={value} onChange={({ target }) => onChange(target.value || undefined)}>
        {Object.entries(all).map(([choice, title]) => (
          <option key={choice} value={choice}>
            {title}
          </option>
        ))}
      </Select>
    </Field>
  );
}
