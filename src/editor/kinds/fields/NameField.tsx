import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Field, TextInput } from '../../ui/Field.tsx';
import { toast } from '../../ui/notices.ts';
import { whileTyping } from '../../ui/typing.ts';

interface NameFieldProps {
  label: string;
  hint?: ReactNode;
  value: string;
  /** Returns the reason if the name is not allowed. */
  refusal(name: string): string | undefined;
  onCommit(name: string): void;
}

function warnNotRenamed(wanted: string, currentName: string, reason = ''): void {
  const toWanted = wanted ? ` to "${wanted}"` : '';
  toast(`"${currentName}" was not renamed${toWanted}. ${reason}`.trim(), { tone: 'warning' });
}

/** Commits on Enter, on blur and on save, not on each keystroke, since a rename rewrites all references. */
export function NameField({ label, hint, value, refusal, onCommit }: NameFieldProps): ReactNode {
  const [typedText, setTypedText] = useState<string>();
  const wanted = typedText?.trim() ?? value;
  const isChanged = wanted !== value;
  const error = isChanged ? refusal(wanted) : undefined;
  // The rename that is typed but not committed. It is a ref, so that Enter followed by a blur commits only once.
  const pendingRename = useRef<{ wanted: string; error?: string }>(undefined);

  function commit(): void {
    if (error) return;
    const isPending = pendingRename.current !== undefined;
    pendingRename.current = undefined;
    if (isPending) onCommit(wanted);
    setTypedText(undefined);
  }

  // This runs after every render, so that the ref and the callback always have the latest text.
  useEffect(() => {
    pendingRename.current = isChanged ? { wanted, error } : undefined;
    if (!isChanged) return;
    // Saving or leaving the page causes no blur, so the typed name must be committed then too.
    return whileTyping(() => {
      if (error) warnNotRenamed(wanted, value, error);
      else commit();
    });
  });

  // Discard the typed text when the field unmounts, or is reused for another row's name.
  useEffect(() => {
    return function discardTypedText(): void {
      const lostRename = pendingRename.current;
      if (lostRename) warnNotRenamed(lostRename.wanted, value, lostRename.error);
      setTypedText(undefined);
    };
  }, [value]);

  return (
    <Field label={label} hint={hint} error={error}>
      <TextInput
        mono
        value={typedText ?? value}
        onChange={({ target }) => setTypedText(target.value)}
        onBlur={commit}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && commit()}
      />
    </Field>
  );
}
