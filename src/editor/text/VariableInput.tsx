import { type ComponentProps, type ReactNode, useId } from 'react';
import type { VariableOption } from '../store/variables.ts';
import { TextArea } from '../ui/Field.tsx';
import { ExpandButton } from './ExpandButton.tsx';
import { SecretNote } from './SecretNote.tsx';
import { type Completion, insertVariable, useCompletion } from './use-completion.ts';
import styles from './VariableInput.module.css';

interface VariableInputProps extends Omit<ComponentProps<'textarea'>, 'value' | 'onChange'> {
  value: string;
  onChange(value: string): void;
  /** Called only while a variable is being completed. */
  variables?(): VariableOption[];
  mono?: boolean;
}

/** A one-line field gets its Enlarge button only when its text is longer than this. */
const MAX_SHORT_LINE_LENGTH = 80;

/** A text area that offers variables after `{{`. With `rows={1}` it starts as a single line. */
export function VariableInput({ value, onChange, variables, onBlur, ...rest }: VariableInputProps): ReactNode {
  const listId = useId();
  const { completion, hasNoVariables, suggest, closeList, reset, onKeyDown } = useCompletion(variables);
  const isShortLine = rest.rows === 1 && value.length <= MAX_SHORT_LINE_LENGTH;

  return (
    <div className={styles.anchor}>
      <TextArea
        {...rest}
        value={value}
        aria-autocomplete="list"
        {...(completion && {
          'data-completing': true,
          'aria-controls': listId,
          'aria-activedescendant': optionId(listId, completion.activeIndex),
        })}
        onChange={({ target }) => {
          onChange(target.value);
          suggest(target);
        }}
        onKeyDown={onKeyDown}
        onPointerDown={closeList}
        onBlur={(event) => {
          reset();
          onBlur?.(event);
        }}
      />
      <ExpandButton value={value} onChange={onChange} variables={variables} mono={rest.mono} isHidden={isShortLine} />
      <SecretNote text={value} />
      {hasNoVariables && (
        <p className={styles.none} role="status">
          No inputs or other steps yet. Write <code>{'{{inputs.NAME}}'}</code>, and add that input afterwards.
        </p>
      )}
      {completion && <CompletionList id={listId} completion={completion} />}
    </div>
  );
}

const optionId = (listId: string, index: number): string => `${listId}-${index}`;

function CompletionList({ id, completion }: { id: string; completion: Completion }): ReactNode {
  return (
    <div id={id} className={styles.list} role="listbox" aria-label="Variables" ref={scrollIntoView}>
      {completion.options.map((option, index) => (
        <div
          key={option.path}
          id={optionId(id, index)}
          role="option"
          tabIndex={-1}
          aria-selected={index === completion.activeIndex}
          onMouseDown={(event) => {
            // Preventing the default keeps the focus in the text area.
            event.preventDefault();
            insertVariable(completion, option);
          }}
        >
          <code>{option.path}</code>
          <span>{option.detail}</span>
        </div>
      ))}
    </div>
  );
}

function scrollIntoView(list: HTMLElement | null): void {
  list?.scrollIntoView?.({ block: 'nearest' });
}
