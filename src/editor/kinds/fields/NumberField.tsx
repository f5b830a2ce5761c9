import { type ReactNode, useRef, useState } from 'react';
import { isBlank } from '../../../workflow/values.ts';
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
  const [invalid, setInvalid] = useState<{ text: string; restoredValue: number | undefined }>();
  // After an undo or a change on disk, the field drops the invalid text and shows the new value.
  if (invalid && invalid.restoredValue !== value) setInvalid(undefined);

  function setValue(next: number | undefined): void {
    if (next !== value) onChange(next);
  }

  function change(text: string): void {
    if (WHOLE_NUMBER_OR_EMPTY.test(text.trim())) {
      setInvalid(undefined);
      setValue(isBlank(text) ? undefined : Number(text));
    } else {
      setInvalid({ text, restoredValue: valueAtFocus.current });
      setValue(valueAtFocus.current);
    }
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
