import { Check, X } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { needsBranch } from '../../../engine/plan.ts';
import type { Answer, Ask } from '../../../rehearsal/answers.ts';
import { branchNamed } from '../../../rehearsal/names.ts';
import type { Output } from '../../../workflow/results.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Disclosure, Field, Select, TextArea, TextInput } from '../../ui/Field.tsx';
import { answerOf, type Draft, fieldsOf, fieldValues, textOf } from './draft.ts';
import styles from './Rehearsal.module.css';

const LABELS: Record<Ask['kind'], string> = {
  step: 'Result',
  decision: 'Result',
  question: 'Answer',
  list: 'Items',
  command: 'Output',
  hook: 'What the tool returns',
};

const LIST_HINT = 'One on each line, or a JSON list.';

/** Enter in a field presses the form's default button. In a list, that takes Ctrl or ⌘ too. */
export function submitOnEnter(event: KeyboardEvent<HTMLFormElement>): void {
  const { key, target, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
  if (key !== 'Enter' || shiftKey || nativeEvent.isComposing) return;
  if (!(ctrlKey || metaKey || (target instanceof Element && target.matches('textarea[rows="1"], select')))) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLElement>('[type=submit]')?.click();
}

interface AnswerFormProps {
  ask: Ask;
  draft: Draft;
  onChange(draft: Draft): void;
  onAnswer(answer: Answer): void;
  /** Further buttons. */
  children: ReactNode;
}

export function AnswerForm({ ask, draft, onChange, onAnswer, children }: AnswerFormProps): ReactNode {
  const set = (change: Draft): void => onChange({ ...draft, ...change });
  const step = ask.kind === 'hook' ? undefined : ask.step;
  const branches = step && needsBranch(step) ? step.exits : undefined;
  const chosen = step && branchNamed(step, draft.branch ?? '');
  const fails = Boolean(draft.failed || draft.exitCode);
  const fields = fieldsOf(ask);
  const values = fieldValues(ask, draft);
  const hasText = !fields && (!branches || (ask.kind !== 'question' && step?.needsOutput));
  const isCommand = ask.kind === 'command';
  const buttonFor = (choice: Pick<Answer, 'branch' | 'failed'>, isDefault: boolean) =>
    ({
      type: isDefault ? 'submit' : 'button',
      variant: isDefault ? 'primary' : 'secondary',
      'data-default': isDefault || undefined,
      onClick: () => onAnswer(answerOf(ask, draft, choice)),
    }) as const;

  return (
    <form className={styles.form} noValidate onSubmit={(event) => event.preventDefault()} onKeyDown={submitOnEnter}>
      {fields?.map((field) => (
        <ResultField
          key={field.name}
          field={field}
          value={values[field.name]}
          onChange={(value) => set({ output: { ...values, [field.name]: value } })}
        />
      ))}
      {hasText && (
        <Field label={LABELS[ask.kind]} hint={ask.kind === 'list' && LIST_HINT}>
          <TextArea
            rows={ask.kind === 'list' ? 3 : 1}
            className={styles.text}
            value={textOf(draft.output, ask.kind === 'list')}
            onChange={({ target }) => set({ output: target.value })}
          />
        </Field>
      )}
      {draft.isReal && <p className="note">This sample is from a real run, with its secrets masked.</p>}
      <div className={styles.buttons}>
        {branches?.map((exit) => (
          <Button
            key={exit.port}
            className={styles.branch}
            {...buttonFor({ branch: exit.port }, !fails && exit === chosen)}
          >
            {exit.label || exit.word}
          </Button>
        )) ?? (
          <Button icon={Check} {...buttonFor({}, !fails)}>
            {isCommand || !step ? 'Pass' : 'Succeed'}
          </Button>
        )}
        <Button icon={X} {...buttonFor({ failed: true }, fails)}>
          Fail
        </Button>
        {children}
      </div>
      <Disclosure title="If it fails" open={fails}>
        <Field label="Reason">
          <TextInput
            value={draft.reason ?? ''}
            onChange={({ target }) => set({ reason: target.value, failed: true })}
          />
        </Field>
        {isCommand && (
          <>
            <Field label="Exit code">
              <TextInput
                type="number"
                min={1}
                placeholder="1"
                value={draft.exitCode ?? ''}
                onChange={({ target }) => set({ exitCode: target.value, failed: true })}
              />
            </Field>
            <Field label="Error output">
              <TextArea
                rows={1}
                mono
                className={styles.text}
                value={draft.stderr ?? ''}
                onChange={({ target }) => set({ stderr: target.value })}
              />
            </Field>
          </>
        )}
      </Disclosure>
    </form>
  );
}

interface ResultFieldProps {
  field: Output;
  value: unknown;
  onChange(value: unknown): void;
}

function ResultField({ field: { name, type, description, choices }, value, onChange }: ResultFieldProps): ReactNode {
  if (type === 'boolean') {
    return (
      <Checkbox
        label={name}
        hint={description}
        checked={value === true}
        onChange={({ target }) => onChange(target.checked)}
      />
    );
  }
  const isList = type === 'list';
  const text = textOf(value, isList);
  return (
    <Field label={name} hint={[description, isList && LIST_HINT].filter(Boolean).join(' ')}>
      {type === 'string' && choices?.length ? (
        <Select value={text} onChange={({ target }) => onChange(target.value)}>
          {[...new Set([...choices, text])].map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </Select>
      ) : (
        <TextArea
          rows={isList ? 3 : 1}
          className={styles.text}
          value={text}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}
