import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { flushSync } from 'react-dom';
import type { VariableOption } from '../store/variables.ts';
import { TextArea } from '../ui/Field.tsx';
import { replaceText } from '../ui/text-undo.ts';
import { type OpenVariable, openVariableAt } from './completion.ts';
import { ExpandButton } from './ExpandButton.tsx';
import { SecretNote } from './SecretNote.tsx';
import styles from './VariableInput.module.css';

interface VariableInputProps extends Omit<ComponentProps<'textarea'>, 'value' | 'onChange'> {
  value: string;
  onChange(value: string): void;
  /** Called only while a variable is being completed. */
  variables?(): VariableOption[];
  mono?: boolean;
}

interface Completion extends OpenVariable {
  field: HTMLTextAreaElement;
  active: number;
}

const MAX_OPTIONS = 8;
const LONG_LINE = 80;
const CARET_KEYS = ['ArrowLeft', 'ArrowRight', 'Home', 'End'];

/** Text that offers variables after `{{`. With `rows={1}` it starts as a single line. */
export function VariableInput({ value, onChange, variables, onBlur, ...rest }: VariableInputProps): ReactNode {
  const listId = useId();
  const [completion, setCompletion] = useState<Completion>();

  const [hasNoVariables, setHasNoVariables] = useState(false);

  /** Shows the variables that match what is being typed after `{{`, or closes the list if there are none. */
  function suggest(field: HTMLTextAreaElement): void {
    const open = variables && openVariableAt(field.value, field.selectionStart, variables);
    setHasNoVariables(Boolean(open?.hasNoVariables));
    if (!open?.options.length) setCompletion(undefined);
    else setCompletion({ ...open, field, options: open.options.slice(0, MAX_OPTIONS), active: 0 });
  }

  /** Replaces the partly typed variable with the chosen one, and puts the caret after it. */
  function accept({ field, from, to }: Completion, { path }: VariableOption): void {
    const tail = field.value.slice(to);
    flushSync(() => replaceText(field, from, to, `{{${path}}}`));
    // `onChange` may have rewritten the variable, so find the caret's place by counting from the end.
    const caret = field.value.length - tail.length;
    field.setSelectionRange(caret, caret);
  }

  /** Returns true if the list has used the key, so that nothing else may react to it. */
  function handleListKey(key: string, shown: Completion): boolean {
    const { options, active } = shown;
    const chosen = options[active];
    if (key === 'ArrowDown') setCompletion({ ...shown, active: (active + 1) % options.length });
    else if (key === 'ArrowUp') setCompletion({ ...shown, active: (active + options.length - 1) % options.length });
    else if (chosen && (key === 'Enter' || key === 'Tab')) accept(shown, chosen);
    else if (key === 'Escape') setCompletion(undefined);
    else return false;
    return true;
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!completion || event.nativeEvent.isComposing) return;
    if (CARET_KEYS.includes(event.key)) setCompletion(undefined);
    if (!handleListKey(event.key, completion)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div className={styles.anchor}>
      <TextArea
        {...rest}
        value={value}
        aria-autocomplete="list"
        {...(completion && {
          'data-completing': true,
          'aria-controls': listId,
          'aria-activedescendant': `${listId}-${completion.active}`,
        })}
        onChange={({ target }) => {
          onChange(target.value);
          suggest(target);
        }}
        onKeyDown={onKeyDown}
        onPointerDown={() => setCompletion(undefined)}
        onBlur={(event) => {
          setCompletion(undefined);
          setHasNoVariables(false);
          onBlur?.(event);
        }}
      />
      <ExpandButton
        value={value}
        onChange={onChange}
        variables={variables}
        mono={rest.mono}
        isOffered={rest.rows !== 1 || value.length > LONG_LINE}
      />
      <SecretNote text={value} />
      {hasNoVariables && (
        <p className={styles.none} role="status">
          No inputs or other steps yet. Write <code>{'{{inputs.NAME}}'}</code>, and add that input afterwards.
        </p>
      )}
      {completion && (
        <div id={listId} className={styles.list} role="listbox" aria-label="Variables" ref={scrollIntoView}>
          {completion.options.map((option, index) => (
            <div
              key={option.path}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === completion.active}
              onMouseDown={(event) => {
                event.preventDefault();
                accept(completion, option);
              }}
            >
              <code>{option.path}</code>
              <span>{option.detail}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

function scrollIntoView(list: HTMLElement | null): void {
  list?.scrollIntoView?.({ block: 'nearest' });
}
