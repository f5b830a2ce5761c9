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

/** Text that offers variables after `{{`. With `rows={1}` it starts as a single line. */
export function VariableInput({ value, onChange, variables, onBlur, ...rest }: VariableInputProps): ReactNode {
  const listId = useId();
  const [completion, setCompletion] = useState<Completion>();

  const [hasNoVariables, setHasNoVariables] = useState(false);

  function suggest(field: HTMLTextAreaElement): void {
    const open = variables && openVariableAt(field.value, field.selectionStart, variables);
    setHasNoVariables(Boolean(open?.hasNoVariables));
    setCompletion(
      open?.options.length ? { ...open, field, options: open.options.slice(0, MAX_OPTIONS), active: 0 } : undefined,
    );
  }

  function accept({ field, from, to }: Completion, { path }: VariableOption): void {
    const tail = field.value.slice(to);
    flushSync(() => replaceText(field, from, to, `{{${path}}}`));
    // The owner may have put something else in the variable's place.
    const caret = field.value.length - tail.length;
    field.setSelectionRange(caret, caret);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!completion || event.nativeEvent.isComposing) return;
    const { options, active } = completion;
    const chosen = options[active];
    const move = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (move !== undefined) setCompletion({ ...completion, active: (active + move) % options.length });
    else if (chosen && (event.key === 'Enter' || event.key === 'Tab')) accept(completion, chosen);
    else if (event.key === 'Escape') setCompletion(undefined);
    else {
      if (['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(event.key)) setCompletion(undefined);
      return;
    }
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
        {...{ value, onChange, variables }}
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
