import { type ReactNode, useState } from 'react';
import { Field, TextInput } from '../../ui/Field.tsx';

interface NumberFieldProps {
  label: string;
  hint?: string;
  /** What holds while the field is empty. */
  fallback: number;
  value: number | undefined;
  onChange(value: number | undefined): void;
}

/** A whole number from 1. What is not one is shown as a fault, and changes nothing. */
export function NumberField({ label, hint, fallback, value, onChange }: NumberFieldProps): ReactNode {
  const [wrong, setWrong] = useState<string>();

  function change(text: string): void {
    const isValid = /^(?:[1-9]\d{0,8})?$/.test(text.trim());
    setWrong(isValid ? undefined : text);
    if (isValid) onChange(Number(text) || undefined);
  }

  return (
    <Field label={label} hint={hint} error={wrong && 'Give a whole number from 1.'}>
      <TextInput
        inputMode="numeric"
        placeholder={String(fallback)}
        value={wrong ?? value ?? ''}
        onChange={({ target }) => change(target.value)}
      />
    </Field>
  );
}
