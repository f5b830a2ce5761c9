import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useId, useState } from 'react';
import { messageOf } from '../../workflow/errors.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { Field, TextInput } from '../ui/Field.tsx';
import { useConfirmedClose } from '../ui/use-confirmed-close.ts';
import { useOneAtATime } from '../ui/use-one-at-a-time.ts';
import { renameWorkflow } from './actions.ts';

interface RenameDialogProps {
  file: string;
  currentName: string;
  onClose(): void;
}

/** An Enter that ends the composition of a character must not submit the form. */
function ignoreEnterWhileComposing(event: KeyboardEvent): void {
  if (event.key === 'Enter' && event.nativeEvent.isComposing) event.preventDefault();
}

export default function RenameDialog({ file, currentName, onClose }: RenameDialogProps): ReactNode {
  const formId = useId();
  const [name, setName] = useState(currentName);
  const [error, setError] = useState<string>();
  const dismiss = useConfirmedClose(name !== currentName, 'Rename', onClose);
  const rename = useOneAtATime(() =>
    renameWorkflow(file, name).then(onClose, (failure: unknown) => setError(messageOf(failure))),
  );

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (name === currentName) onClose();
    else void rename();
  }

  return (
    <Dialog
      title="Rename workflow"
      size="small"
      onClose={dismiss}
      action={{ label: 'Rename', type: 'submit', form: formId }}
    >
      <form id={formId} onSubmit={submit}>
        <Field label="Name" hint="Its file is renamed too. Export it again to rename its command." error={error}>
          <TextInput
            value={name}
            onChange={(event) => {
              setName(event.target.value);
              setError(undefined);
            }}
            onKeyDown={ignoreEnterWhileComposing}
          />
        </Field>
      </form>
    </Dialog>
  );
}
