import { type ReactNode, useState } from 'react';
import type { Elicitation, ElicitationAnswer } from '../../../server/contract.ts';
import { propertiesOf, type Schema } from '../../../workflow/mcp/arguments/shapes.ts';
import { isRecord } from '../../../workflow/values.ts';
import { isWebAddress } from '../../servers/display.ts';
import { Button } from '../../ui/Button.tsx';
import { CodeBlock } from '../../ui/Feedback.tsx';
import { SchemaForm } from '../form/SchemaForm.tsx';
import { useForm } from '../form/use-form.ts';
import styles from './try.module.css';

const NO_SCHEMA = {};

function defaultValuesOf(schema: Schema): Record<string, unknown> {
  const defaults = new Map<string, unknown>();
  for (const [name, field] of Object.entries(propertiesOf(schema))) {
    if (isRecord(field) && 'default' in field) defaults.set(name, field.default);
  }
  return Object.fromEntries(defaults);
}

/** A server's request for input: a form, or a page that opens only if the user agrees. */
export function Question({
  question,
  onAnswer,
}: {
  question: Elicitation;
  onAnswer(answer: ElicitationAnswer): void;
}): ReactNode {
  const root = question.mode === 'form' ? question.requestedSchema : NO_SCHEMA;
  const [values, setValues] = useState(() => defaultValuesOf(root));
  const form = useForm({ root, values, onChange: setValues });

  function open(url: string): void {
    window.open(url, '_blank', 'noopener,noreferrer');
    onAnswer({ action: 'accept' });
  }

  return (
    <section className={styles.question} aria-label="The server’s question">
      <p>{question.message}</p>
      {question.mode === 'form' ? <SchemaForm form={form} /> : <CodeBlock>{question.url}</CodeBlock>}
      <div className={styles.answers}>
        <p className={styles.obstacle}>{form.obstacle}</p>
        <Button onClick={() => onAnswer({ action: 'decline' })}>Decline</Button>
        {question.mode === 'form' ? (
          <Button
            variant="primary"
            disabled={Boolean(form.obstacle)}
            onClick={() => onAnswer({ action: 'accept', content: values })}
          >
            Send
          </Button>
        ) : (
          <Button variant="primary" disabled={!isWebAddress(question.url)} onClick={() => open(question.url)}>
            Open this page
          </Button>
        )}
      </div>
    </section>
  );
}
