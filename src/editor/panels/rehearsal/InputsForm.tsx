import { Play } from 'lucide-react';
import { type FormEvent, type ReactNode, useState } from 'react';
import type { PreparedWorkflow } from '../../../rehearsal/prepare.ts';
import { defaultOf } from '../../../workflow/document.ts';
import { patched } from '../../../workflow/values.ts';
import { Button } from '../../ui/Button.tsx';
import { Field, TextArea } from '../../ui/Field.tsx';
import { submitOnEnter } from '../../ui/submit-on-enter.ts';
import { fieldText } from './answer-draft.ts';
import styles from './Rehearsal.module.css';
import { beginRehearsal, useRehearsal } from './session.ts';
import { missingInputs } from './use-current-rehearsal.ts';

export function InputsForm({ prepared }: { prepared: PreparedWorkflow }): ReactNode {
  const inputs = useRehearsal((session) => session.inputs);
  const [wasSubmitted, setSubmitted] = useState(false);
  const missing = missingInputs(prepared, inputs);
  // This form comes back during a rehearsal if an edit adds a needed input. Without resetting `hasBegun`, it would
  // close as soon as the user typed the first letter.
  const setInput = (name: string, text: string): void =>
    useRehearsal.setState({ inputs: patched(inputs, { [name]: text || undefined }), hasBegun: false });

  function begin(event: FormEvent): void {
    event.preventDefault();
    setSubmitted(true);
    if (missing.length === 0) beginRehearsal();
  }

  return (
    <form className={styles.card} aria-label="Inputs" onSubmit={begin} onKeyDown={submitOnEnter}>
      <p>Give the inputs, then play the agent, step by step. Nothing is called or run.</p>
      {prepared.workflow.inputs?.map((input) => (
        <Field
          key={input.name}
          label={input.name}
          hint={input.description}
          error={
            wasSubmitted && missing.includes(input.name) ? 'The run needs this input. Give it a value.' : undefined
          }
        >
          <TextArea
            rows={1}
            placeholder={fieldText(defaultOf(input))}
            value={fieldText(inputs[input.name])}
            onChange={({ target }) => setInput(input.name, target.value)}
          />
        </Field>
      ))}
      <div>
        <Button type="submit" variant="primary" icon={Play}>
          Begin
        </Button>
      </div>
    </form>
  );
}
