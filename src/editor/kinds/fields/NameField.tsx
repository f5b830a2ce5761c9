import { type ReactNode, useState } from 'react';
import { Field, TextInput } from '../../ui/Field.tsx';

interface NameFieldProps {
  label: string;
  hint?: ReactNode;
  value: string;
  refusal(name: string): string | undefined;
  onCommit(name: string): void;
}

/** Takes effect on Enter or on leaving, since each rename rewrites the references to the name. */
export function NameField({ label, hint, value, refusal, onCommit }: NameFieldProps): ReactNode {
  const [draft, setDraft] = useState<string>();
  const wanted = draft?.trim() ?? value;
  const error = wanted === value ? undefined : refusal(wanted);

  function commit(): void {
    if (error) return;
    if (wanted !== value) onCommit(wanted);
    setDraft(undefined);
  }

  return (
    <Field label={label} hint={hint} error={error}>
      <TextInput
        mono
        value={draft ?? value}
        onChange={({ target }) => setDraft(target.value)}
        onBlur={commit}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && commit()}
      />
    </Field>
  );
}
