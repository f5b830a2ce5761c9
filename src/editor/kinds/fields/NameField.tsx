import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Field, TextInput } from '../../ui/Field.tsx';
import { toast } from '../../ui/notices.ts';
import { whileTyping } from '../../ui/typing.ts';

interface NameFieldProps {
  label: string;
  hint?: ReactNode;
  value: string;
  refusal(name: string): string | undefined;
  onCommit(name: string): void;
}

function tellUnapplied(wanted: string, kept: string, reason = ''): void {
  toast(`"${kept}" was not renamed${wanted && ` to "${wanted}"`}. ${reason}`.trim(), { tone: 'warning' });
}

/** Takes effect on Enter, on leaving and on saving, since each rename rewrites the references to the name. */
export function NameField({ label, hint, value, refusal, onCommit }: NameFieldProps): ReactNode {
  const [draft, setDraft] = useState<string>();
  const wanted = draft?.trim() ?? value;
  const error = wanted === value ? undefined : refusal(wanted);
  const unapplied = useRef<{ wanted: string; error?: string }>(undefined);

  function commit(): void {
    if (error) return;
    const isPending = unapplied.current !== undefined;
    unapplied.current = undefined;
    if (isPending) onCommit(wanted);
    setDraft(undefined);
  }

  useEffect(() => {
    unapplied.current = wanted === value ? undefined : { wanted, error };
    if (unapplied.current) return whileTyping(() => (error ? tellUnapplied(wanted, value, error) : commit()));
  });

  // A draft belongs to the name that it was typed over. It ends when the field goes, or passes to another row.
  useEffect(
    () => () => {
      if (unapplied.current) tellUnapplied(unapplied.current.wanted, value, unapplied.current.error);
      setDraft(undefined);
    },
    [value],
  );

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
