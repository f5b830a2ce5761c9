import { Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Stage } from '../../../rehearsal/stage.ts';
import type { Inputs } from '../../../rehearsal/walk.ts';
import { defaultOf } from '../../../workflow/document.ts';
import { patched } from '../../../workflow/values.ts';
import { Button } from '../../ui/Button.tsx';
import { Field, TextArea } from '../../ui/Field.tsx';
import { submitOnEnter } from './AnswerForm.tsx';
import { textOf } from './draft.ts';
import styles from './Rehearsal.module.css';
import { takeTurn, useRehearsal } from './session.ts';

/** The inputs without which the run cannot begin. */
export const lackingInputs = ({ plan }: Stage, inputs: Inputs): string[] =>
  plan.inputs.flatMap(({ name, needed }) => (needed && !Object.hasOwn(inputs, name) ? name : []));

export function InputsForm({ stage }: { stage: Stage }): ReactNode {
  const inputs = useRehearsal((session) => session.inputs);
  const [wasTried, setTried] = useState(false);
  const lacking = lackingInputs(stage, inputs);
  // An edit may have brought this form back. Typing in it must not dismiss it.
  const type = (name: string, text: string): void =>
    useRehearsal.setState({ inputs: patched(inputs, { [name]: text || undefined }), hasBegun: false });

  function begin(): void {
    setTried(true);
    if (lacking.length === 0) takeTurn({ hasBegun: true });
  }

  return (
    <form
      className={styles.turn}
      aria-label="Inputs"
      onSubmit={(event) => event.preventDefault()}
      onKeyDown={submitOnEnter}
    >
      <p>Give the inputs, then play the agent, step by step. Nothing is called or run.</p>
      {stage.workflow.inputs?.map((input) => (
        <Field
          key={input.name}
          label={input.name}
          hint={input.description}
          error={wasTried && lacking.includes(input.name) ? 'The run needs this input. Give it a value.' : undefined}
        >
          <TextArea
            rows={1}
            placeholder={textOf(defaultOf(input))}
            value={textOf(inputs[input.name])}
            onChange={({ target }) => type(input.name, target.value)}
          />
        </Field>
      ))}
      <div>
        <Button type="submit" variant="primary" icon={Play} onClick={begin}>
          Begin
        </Button>
      </div>
    </form>
  );
}
