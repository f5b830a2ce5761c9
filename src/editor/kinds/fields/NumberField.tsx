import { type ReactNode, useRef, useState } from 'react';
import { Field, TextInput } from '../../ui/Field.tsx';

interface NumberFieldProps {
  label: string;
  hint?: string;
  /** The value that applies while the field is empty. */
  fallback?: number;
  value: number | undefined;
  onChange(value: number | undefined): void;
}

const WHOLE_NUMBER_OR_EMPTY = /^(?:[1-9]\d{0,8})?$/;

/** Accepts a whole number from 1. Other text shows an error and restores the value from before the typing. */
export function NumberField({ label, hint, fallback, value, onChange }: NumberFieldProps): ReactNode {
  const valueAtFocus = useRef(value);
  const [invalid, setInvalid] = useState<{ text: string; value: number | undefined }>();
  // After an undo or a change on disk, the field shows the new value.
  if (invalid && invalid.value !== value) setInvalid(undefined);

  function change(text: string): void {
    const isValid = WHOLE_NUMBER_OR_EMPTY.test(text.trim());
    // An empty field gives 0, which unsets the value.
    const typedNumber = Number(text) || undefined;
    const next = isValid ? typedNumber : valueAtFocus.current;
    setInvalid(isValid ? undefined : { text, value: next });
    if (next !== value) onChange(next);
  }

  const error = invalid && `Enter a whole number of 1 or more. Until then, it stays ${value ?? 'empty'}.`;
  return (
    <Field label={label} hint={hint} error={error}>
      <TextInput
        inputMode="numeric"
        placeholder={fallback?.toString()}
        value={invalid?.text ?? value ?? ''}
        onFocus={() => {
          valueAtFocus.current = value;
        }}
        onChange={({ target }) => change(target.value)}
      />
    </Field>
  );
}
