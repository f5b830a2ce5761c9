import { Check, type LucideIcon, Minus, X } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { chosenOptions } from '../../../engine/chosen-options.ts';
import { hasCondition, needsBranch } from '../../../engine/plan.ts';
import { type Answer, isSingleChoice, type Pending } from '../../../rehearsal/answers.ts';
import { CHOSEN, type Output } from '../../../workflow/results.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Disclosure, Field, Select, TextArea, TextInput } from '../../ui/Field.tsx';
import { submitOnEnter } from '../../ui/submit-on-enter.ts';
import {
  type AnswerDraft,
  answerOf,
  type ButtonAnswer,
  fieldText,
  fieldValues,
  resultFieldsOf,
} from './answer-draft.ts';
import styles from './Rehearsal.module.css';

const LABELS: Record<Pending['kind'], string> = {
  condition: 'Condition',
  step: 'Result',
  decision: 'Result',
  question: 'Answer',
  list: 'Items',
  command: 'Output',
  hook: 'What the tool returns',
};

const LIST_HINT = 'One on each line, or a JSON list.';

interface AnswerFormProps {
  pending: Pending;
  draft: AnswerDraft;
  /** A check has passed, so it matters whether this step changes files. */
  asksAboutFiles: boolean;
  onChange(draft: AnswerDraft): void;
  onAnswer(answer: Answer): void;
  /** Extra buttons. */
  children: ReactNode;
}

/**
 * Whether the form has a free-text field. A step with result fields has those instead. Where the user chooses a branch,
 * that choice is the whole answer, unless the run also uses the result of the decision.
 */
function takesText(pending: Pending): boolean {
  if (pending.kind === 'hook') return true;
  const { step } = pending;
  if (step.outputs || isSingleChoice(step)) return false;
  return !needsBranch(step) || step.needsOutput === true;
}

/** The options of a question that takes several answers. Returns undefined for anything else. */
function multipleChoiceOptions(pending: Pending): string[] | undefined {
  if (pending.kind === 'hook' || !pending.step.implicitFields?.includes(CHOSEN)) return undefined;
  return pending.step.options;
}

/**
 * Whether the form has a Skip button, for a step whose condition may not hold. If that condition is judged before the
 * step begins, `ConditionForm` has already offered Skip.
 */
function offersSkip(pending: Pending): boolean {
  if (pending.kind === 'hook') return false;
  return hasCondition(pending.step) && !pending.step.onlyIf?.judgedFirst;
}

export function AnswerForm({
  pending,
  draft,
  asksAboutFiles,
  onChange,
  onAnswer,
  children,
}: AnswerFormProps): ReactNode {
  const update = (change: AnswerDraft): void => onChange({ ...draft, ...change });
  const values = fieldValues(pending, draft);
  const isList = pending.kind === 'list';
  const options = multipleChoiceOptions(pending);
  // A scenario may give a command's failure as an exit code alone.
  const isFailureDraft = Boolean(draft.failed || draft.exitCode);
  const submit = (outcome: ButtonAnswer): void => onAnswer(answerOf(pending, draft, outcome));

  return (
    <form className={styles.form} noValidate onSubmit={(event) => event.preventDefault()} onKeyDown={submitOnEnter}>
      {resultFieldsOf(pending)?.map((field) => (
        <ResultField
          key={field.name}
          field={field}
          value={values[field.name]}
          onChange={(value) => update({ output: { ...values, [field.name]: value } })}
        />
      ))}
      {options && <OptionBoxes options={options} output={draft.output} onChange={(output) => update({ output })} />}
      {!options && takesText(pending) && (
        <Field label={LABELS[pending.kind]} hint={isList && LIST_HINT}>
          <TextArea
            rows={isList ? 3 : 1}
            className={styles.text}
            value={fieldText(draft.output, isList)}
            onChange={({ target }) => update({ output: target.value })}
          />
        </Field>
      )}
      {asksAboutFiles && (
        <Checkbox
          label="It changes files"
          hint="The checks that have passed then run again before the run completes."
          checked={draft.changesFiles === true}
          onChange={({ target }) => update({ changesFiles: target.checked })}
        />
      )}
      {draft.isReal && <p className="note">This sample is from a real run, with its secrets masked.</p>}
      <div className={styles.buttons}>
        <SuccessButtons pending={pending} draft={draft} isFailureDraft={isFailureDraft} onSubmit={submit} />
        <AnswerButton icon={X} isDefault={isFailureDraft} onPress={() => submit({ failed: true })}>
          Fail
        </AnswerButton>
        {offersSkip(pending) && <SkipButton onAnswer={onAnswer} />}
        {children}
      </div>
      <Disclosure title="If it fails" open={isFailureDraft}>
        <FailureFields draft={draft} isCommand={pending.kind === 'command'} onChange={update} />
      </Disclosure>
    </form>
  );
}

function SkipButton({ onAnswer }: Pick<AnswerFormProps, 'onAnswer'>): ReactNode {
  return (
    <Button icon={Minus} onClick={() => onAnswer({ skipped: true })}>
      Skip
    </Button>
  );
}

/** Asks whether the condition of a step holds, for a step that cannot begin until the agent has said so. */
export function ConditionForm({ onAnswer }: Pick<AnswerFormProps, 'onAnswer'>): ReactNode {
  return (
    <form className={styles.buttons} onSubmit={(event) => event.preventDefault()}>
      <AnswerButton icon={Check} isDefault onPress={() => onAnswer({})}>
        It holds
      </AnswerButton>
      <SkipButton onAnswer={onAnswer} />
    </form>
  );
}

interface OptionBoxesProps {
  options: string[];
  output: unknown;
  onChange(chosen: string[]): void;
}

function OptionBoxes({ options, output = [], onChange }: OptionBoxesProps): ReactNode {
  const chosen = chosenOptions(options, output);
  function toggle(option: string, isChosen: boolean): void {
    const next = new Set(chosen);
    if (isChosen) next.add(option);
    else next.delete(option);
    onChange(options.filter((one) => next.has(one)));
  }
  return options.map((option, index) => (
    <Checkbox
      key={index}
      label={option}
      checked={chosen.includes(option)}
      onChange={({ target }) => toggle(option, target.checked)}
    />
  ));
}

interface AnswerButtonProps {
  /** The default button is highlighted, and Enter presses it. */
  isDefault: boolean;
  icon?: LucideIcon;
  className?: string;
  onPress(): void;
  children: ReactNode;
}

function AnswerButton({ isDefault, onPress, ...buttonProps }: AnswerButtonProps): ReactNode {
  function onClick(event: MouseEvent): void {
    // An answer removes the form, so the browser must not also submit it.
    event.preventDefault();
    onPress();
  }
  if (isDefault) return <Button {...buttonProps} type="submit" variant="primary" data-default onClick={onClick} />;
  return <Button {...buttonProps} type="button" variant="secondary" onClick={onClick} />;
}

interface SuccessButtonsProps {
  pending: Pending;
  draft: AnswerDraft;
  /** The draft describes a failure, so none of these buttons is the default. */
  isFailureDraft: boolean;
  onSubmit(outcome: ButtonAnswer): void;
}

/** One button for each branch if the user must choose one, and otherwise a single button. */
function SuccessButtons({ pending, draft, isFailureDraft, onSubmit }: SuccessButtonsProps): ReactNode {
  if (pending.kind === 'hook' || !needsBranch(pending.step)) {
    const isCheck = pending.kind === 'hook' || pending.kind === 'command';
    return (
      <AnswerButton icon={Check} isDefault={!isFailureDraft} onPress={() => onSubmit({})}>
        {isCheck ? 'Pass' : 'Succeed'}
      </AnswerButton>
    );
  }
  return pending.step.exits.map(({ port, label, word }) => (
    <AnswerButton
      key={port}
      className={styles.branch}
      isDefault={!isFailureDraft && port === draft.branch}
      onPress={() => onSubmit({ branch: port })}
    >
      {label || word}
    </AnswerButton>
  ));
}

interface FailureFieldsProps {
  draft: AnswerDraft;
  isCommand: boolean;
  onChange(change: AnswerDraft): void;
}

/**
 * Typing a reason or an exit code marks the draft as failed. Typing error output does not, since a command that passes
 * may print some too.
 */
function FailureFields({ draft, isCommand, onChange }: FailureFieldsProps): ReactNode {
  return (
    <>
      <Field label="Reason">
        <TextInput
          value={draft.reason ?? ''}
          onChange={({ target }) => onChange({ reason: target.value, failed: true })}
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
              onChange={({ target }) => onChange({ exitCode: target.value, failed: true })}
            />
          </Field>
          <Field label="Error output">
            <TextArea
              rows={1}
              mono
              className={styles.text}
              value={draft.stderr ?? ''}
              onChange={({ target }) => onChange({ stderr: target.value })}
            />
          </Field>
        </>
      )}
    </>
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
  const text = fieldText(value, isList);
  // The current value is listed even if it is not one of the choices, so that the menu can show it.
  const menuOptions = [...new Set([...(choices ?? []), text])];
  return (
    <Field label={name} hint={[description, isList && LIST_HINT].filter(Boolean).join(' ')}>
      {type === 'string' && choices?.length ? (
        <Select value={text} onChange={({ target }) => onChange(target.value)}>
          {menuOptions.map((choice) => (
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
