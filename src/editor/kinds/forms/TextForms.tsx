import { Scissors } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { splitPrompt } from '../../../workflow/edits/split.ts';
import { applyAndNotify } from '../../store/document.ts';
import { openDialog, useView } from '../../store/view.ts';
import { ExpandButton } from '../../text/ExpandButton.tsx';
import { SecretNote } from '../../text/SecretNote.tsx';
import textStyles from '../../text/VariableInput.module.css';
import { Button } from '../../ui/Button.tsx';
import { Field, TextArea } from '../../ui/Field.tsx';
import { StepText } from '../fields/StepText.tsx';
import styles from '../forms.module.css';
import type { FormProps } from './form.ts';

export function PromptForm({ node, set }: FormProps<'prompt'>): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);

  function split(): void {
    const offset = field.current?.selectionStart ?? 0;
    applyAndNotify('Split the prompt into two steps', (workflow) =>
      splitPrompt(workflow, node, offset, useView.getState().flowId),
    );
  }

  return (
    <>
      <StepText
        ref={field}
        label="Prompt"
        hint="Type {{ to use an input or an earlier step’s result."
        placeholder="What should the agent do here?"
        className={styles.tall}
        value={node.data.prompt}
        onChange={(prompt) => set({ prompt })}
      />
      {node.data.prompt.trim() && (
        <Button
          size="small"
          icon={Scissors}
          className={styles.split}
          title="The text after the cursor becomes the next step"
          onClick={split}
        >
          Split here
        </Button>
      )}
    </>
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
      <div className={textStyles.anchor}>
        <TextArea
          className={styles.tall}
          value={node.data.text ?? ''}
          onChange={({ target }) => set({ text: target.value })}
        />
        <ExpandButton value={node.data.text ?? ''} onChange={(typed) => set({ text: typed })} />
        <SecretNote text={node.data.text} />
      </div>
    </Field>
  );
}

export function StartForm(): ReactNode {
  const inMainFlow = useView(({ flowId }) => flowId === undefined);
  return inMainFlow && <Button onClick={() => openDialog({ name: 'settings' })}>Inputs and settings…</Button>;
}
