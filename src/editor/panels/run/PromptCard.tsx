import { type FormEvent, type MouseEvent, type ReactNode, useId, useState } from 'react';
import type { LaunchPrompt, PromptAnswer, Question } from '../../../server/contract.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, TextArea } from '../../ui/Field.tsx';
import { submitOnEnter } from '../../ui/submit-on-enter.ts';
import { useOneAtATime } from '../../ui/use-one-at-a-time.ts';
import { answerPrompt } from './actions.ts';
import { CallInput } from './CallInput.tsx';
import styles from './Run.module.css';

type Permission = Extract<LaunchPrompt, { type: 'permission' }>;
type OnAnswer = (answer: PromptAnswer) => void;

/**
 * Shows the agent's question or request for permission. The card never takes the focus, so that a key meant for
 * something else cannot allow a call.
 */
export function PromptCard({ prompt, waitingCount }: { prompt: LaunchPrompt; waitingCount: number }): ReactNode {
  const onAnswer = useOneAtATime((answer: PromptAnswer) => answerPrompt(prompt.id, answer));
  return (
    <section className={styles.prompt} aria-label={prompt.type === 'permission' ? 'Permission' : 'Question'}>
      {prompt.type === 'permission' && <PermissionRequest permission={prompt} onAnswer={onAnswer} />}
      {prompt.type === 'questions' && <QuestionsForm questions={prompt.questions} onAnswer={onAnswer} />}
      {waitingCount > 0 && <p className="note">{waitingCount} more after this one.</p>}
    </section>
  );
}

/**
 * The buttons are below the call's arguments and scroll with them, so the user cannot answer without scrolling past all
 * of the arguments.
 */
function PermissionRequest({ permission, onAnswer }: { permission: Permission; onAnswer: OnAnswer }): ReactNode {
  function allow({ detail: clickCount }: MouseEvent): void {
    // The next prompt appears in the same place, so the second click of a double click would allow it unread.
    if (clickCount <= 1) onAnswer({ type: 'allow' });
  }
  return (
    <div className={styles.permission}>
      <h3>Allow the agent to use {revealHidden(permission.tool)}?</h3>
      <CallInput input={permission.input} />
      <p className={styles.scrollHint} aria-hidden>
        Scroll to the end to answer
      </p>
      <div className={styles.buttons}>
        <Button variant="primary" onClick={allow}>
          Allow once
        </Button>
        <Button onClick={() => onAnswer({ type: 'deny' })}>Refuse</Button>
      </div>
    </div>
  );
}

interface QuestionChoice {
  labels: string[];
  ownText: string;
}

function answerOf({ labels, ownText }: QuestionChoice): string[] {
  return ownText.trim() === '' ? labels : [...labels, ownText.trim()];
}

function QuestionsForm({ questions, onAnswer }: { questions: Question[]; onAnswer: OnAnswer }): ReactNode {
  const [choices, setChoices] = useState(() => questions.map((): QuestionChoice => ({ labels: [], ownText: '' })));
  const answers = choices.map(answerOf);

  function submit(event: FormEvent): void {
    event.preventDefault();
    onAnswer({ type: 'answers', answers });
  }

  return (
    <form className={styles.form} onSubmit={submit} onKeyDown={submitOnEnter}>
      {questions.map((question, index) => (
        <QuestionFields
          key={index}
          question={question}
          choice={choices[index]}
          onChange={(choice) => setChoices(choices.with(index, choice))}
        />
      ))}
      <div className={styles.buttons}>
        <Button type="submit" variant="primary" disabled={answers.some((answer) => answer.length === 0)}>
          Answer
        </Button>
        <Button onClick={() => onAnswer({ type: 'deny' })}>Do not answer</Button>
      </div>
    </form>
  );
}

interface QuestionFieldsProps {
  question: Question;
  choice?: QuestionChoice;
  onChange(choice: QuestionChoice): void;
}

function QuestionFields({ question, choice, onChange }: QuestionFieldsProps): ReactNode {
  const groupName = useId();
  const { labels = [], ownText = '' } = choice ?? {};

  function toggle(label: string): void {
    if (!question.multiSelect) onChange({ labels: [label], ownText: '' });
    else if (labels.includes(label)) onChange({ labels: labels.filter((other) => other !== label), ownText });
    else onChange({ labels: [...labels, label], ownText });
  }

  return (
    <fieldset className={styles.question}>
      <legend>{question.question}</legend>
      {question.options.map(({ label, description }, index) => (
        <Checkbox
          key={index}
          type={question.multiSelect ? 'checkbox' : 'radio'}
          name={groupName}
          label={label}
          hint={description}
          checked={labels.includes(label)}
          onChange={() => toggle(label)}
        />
      ))}
      <TextArea
        rows={1}
        aria-label="Your own answer"
        placeholder="Your own answer"
        value={ownText}
        onChange={({ target }) => onChange({ labels: question.multiSelect ? labels : [], ownText: target.value })}
      />
    </fieldset>
  );
}
