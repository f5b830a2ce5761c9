import type { ReactNode } from 'react';
import { openDialog, useView } from '../../store/view.ts';
import { ExpandButton } from '../../text/ExpandButton.tsx';
import text from '../../text/VariableInput.module.css';
import { Button } from '../../ui/Button.tsx';
import { Field, TextArea } from '../../ui/Field.tsx';
import { StepText } from '../fields/StepText.tsx';
import styles from '../forms.module.css';
import type { FormProps } from './form.ts';

export function PromptForm({ node, set }: FormProps<'prompt'>): ReactNode {
  return (
    <StepText
      label="Prompt"
      hint="Type {{ to use an input or an earlier step’s result."
      placeholder="What should the agent do here?"
      className={styles.tall}
      value={node.data.prompt}
      onChange={(prompt) => set({ prompt })}
    />
  );
}

export function BranchSessionForm({ node, set }: FormProps<'branchSession'>): ReactNode {
  return (
    <StepText
      label="Work to do"
      hint="The run pauses while you do this in a branched Claude Code session."
      className={styles.tall}
      value={node.data.workDescription}
      onChange={(workDescription) => set({ workDescription })}
    />
  );
}

export function NoteForm({ node, set }: FormProps<'note'>): ReactNode {
  return (
    <Field label="Note" hint="Notes are never exported.">
      <div className={text.anchor}>
        <TextArea
          className={styles.tall}
          value={node.data.text ?? ''}
          onChange={({ target }) => set({ text: target.value })}
        />
        <ExpandButton value={node.data.text ?? ''} onChange={(typed) => set({ text: typed })} />
      </div>
    </Field>
  );
}

export function StartForm(): ReactNode {
  const inMainFlow = useView(({ flowId }) => flowId === undefined);
  return inMainFlow && <Button onClick={() => openDialog({ name: 'settings' })}>Inputs and settings…</Button>;
}
