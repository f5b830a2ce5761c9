import { type ReactNode, type SyntheticEvent, useId, useState } from 'react';
import { messageOf } from '../../workflow/errors.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Field, TextInput } from '../ui/Field.tsx';
import { renameWorkflow } from './actions.ts';

interface RenameDialogProps {
  file: string;
  currentName: string;
  onClose(): void;
}

export function RenameDialog({ file, currentName, onClose }: RenameDialogProps): ReactNode {
  const formId = useId();
  const [name, setName] = useState(currentName);
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);

  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    if (busy) return;
    if (name === currentName) return onClose();
    setBusy(true);
    await renameWorkflow(file, name).then(onClose, (failure: unknown) => setError(messageOf(failure)));
    setBusy(false);
  }

  return (
    <Dialog
      title="Rename workflow"
      size="small"
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" form={formId}>
            Rename
          </Button>
        </>
      }
    >
      <form id={formId} onSubmit={submit}>
        <Field label="Name" hint="Its file is renamed too. Export it again to rename its command." error={error}>
          <TextInput
            value={name}
            onChange={(event) => {
              setName(event.target.value);
              setError(undefined);
            }}
            onKeyDown={(event) => event.key === 'Enter' && event.nativeEvent.isComposing && event.preventDefault()}
          />
        </Field>
      </form>
    </Dialog>
  );
}
