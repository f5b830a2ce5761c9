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

interface Rename {
  wanted: string;
  /** Why that name is not allowed. */
  error?: string;
}

function warnNotRenamed(currentName: string, { wanted, error = '' }: Rename): void {
  const toWanted = wanted ? ` to "${wanted}"` : '';
  toast(`"${currentName}" was not renamed${toWanted}. ${error}`.trim(), { tone: 'warning' });
}

interface NameDraft {
  text: string;
  setText(text: string): void;
  /** Undefined while the text is the current name. */
  rename?: Rename;
  /** Ends the draft and returns its rename. A second call, as for the blur that follows Enter, returns undefined. */
  takeRename(): Rename | undefined;
}

/** The text typed over a name. It is dropped, with a warning, if the field unmounts or is given another name. */
function useNameDraft(currentName: string, refusal: NameFieldProps['refusal']): NameDraft {
  const [typedText, setTypedText] = useState<string>();
  const wanted = typedText?.trim() ?? currentName;
  const rename = wanted === currentName ? undefined : { wanted, error: refusal(wanted) };
  const untakenRename = useRef<Rename>(undefined);

  useEffect(() => {
    untakenRename.current = rename;
  });
  useEffect(() => {
    return function dropDraft(): void {
      if (untakenRename.current) warnNotRenamed(currentName, untakenRename.current);
      setTypedText(undefined);
    };
  }, [currentName]);

  function takeRename(): Rename | undefined {
    const taken = untakenRename.current;
    untakenRename.current = undefined;
    setTypedText(undefined);
    return taken;
  }
  return { text: typedText ?? currentName, setText: setTypedText, rename, takeRename };
}

/** Commits on Enter, on blur and on save, not on each keystroke, since a rename rewrites all references. */
export function NameField({ label, hint, value, refusal, onCommit }: NameFieldProps): ReactNode {
  const { text, setText, rename, takeRename } = useNameDraft(value, refusal);

  function commit(): void {
    if (rename?.error) return;
    const taken = takeRename();
    if (taken) onCommit(taken.wanted);
  }

  // Saving or leaving the page causes no blur, so the typed name must be committed then too.
  useEffect(() => {
    if (!rename) return;
    return whileTyping(rename.error ? () => warnNotRenamed(value, rename) : commit);
  });

  return (
    <Field label={label} hint={hint} error={rename?.error}>
      <TextInput
        mono
        value={text}
        onChange={({ target }) => setText(target.value)}
        onBlur={commit}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && commit()}
      />
    </Field>
  );
}
