import { FileUp } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { Field, TextArea } from '../ui/Field.tsx';
import { useConfirmedClose } from '../ui/use-confirmed-close.ts';
import styles from './Import.module.css';
import { importWorkflows } from './start-import.ts';

export default function ImportDialog({ failure, onClose }: { failure?: string; onClose(): void }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  const [busy, setBusy] = useState(false);
  const dismiss = useConfirmedClose(text.trim() !== '', 'Import text', onClose);

  async function run(contents: Blob[]): Promise<void> {
    if (busy) return;
    setBusy(true);
    await importWorkflows(contents);
    setBusy(false);
  }

  return (
    <Dialog
      title="Import a workflow"
      description="A skill or command in markdown, or a file from Runsheet, Nexus or CC Workflow Studio. Your original is not changed."
      onClose={dismiss}
      action={{ label: 'Import text', disabled: !text.trim(), onClick: () => run([new Blob([text])]) }}
    >
      {failure && (
        <Callout tone="danger">
          <p className={styles.lines}>{failure}</p>
        </Callout>
      )}
      <button type="button" className={styles.picker} onClick={() => picker.current?.click()}>
        <FileUp />
        <strong>{busy ? 'Importing…' : 'Choose files'}</strong>
        or drop them, or a skill’s folder, anywhere
      </button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          void run([...(target.files ?? [])]);
          // Reset the input, so that the same file can be chosen again after it is fixed.
          target.value = '';
        }}
      />
      <Field label="Or paste its text" hint="A link from “Copy a link” works too.">
        <TextArea mono className={styles.paste} value={text} onChange={(event) => setText(event.target.value)} />
      </Field>
    </Dialog>
  );
}
