import { type ReactNode, type SyntheticEvent, useId, useState } from 'react';
import { withScenarios } from '../../../rehearsal/edit-scenarios.ts';
import { readScenarios } from '../../../rehearsal/read-scenarios.ts';
import type { Scenario } from '../../../rehearsal/scenario.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { showPanel } from '../../store/view.ts';
import { Dialog } from '../../ui/Dialog.tsx';
import { Field, TextInput } from '../../ui/Field.tsx';
import { toast } from '../../ui/notices.ts';
import { useConfirmedClose } from '../../ui/use-confirmed-close.ts';
import { useOneAtATime } from '../../ui/use-one-at-a-time.ts';
import { changeScenarioFile } from './scenario-file.ts';
import { useRehearsal } from './session.ts';

interface SaveScenarioProps {
  /** The name of a scenario that may be replaced without asking. */
  replaces?: string;
  createScenario(name: string): Scenario;
  onSaved?(name: string): void;
  onClose(): void;
}

function showScenarios(): void {
  useRehearsal.setState({ tab: 'scenarios' });
  showPanel('rehearse');
}

export function SaveScenarioDialog({ replaces, createScenario, onSaved, onClose }: SaveScenarioProps): ReactNode {
  const formId = useId();
  const [typedName, setTypedName] = useState(replaces ?? '');
  const [nameToReplace, setNameToReplace] = useState(replaces);
  const [error, setError] = useState<string>();
  const name = typedName.trim();
  const mayReplace = name === nameToReplace;
  const saveLabel = mayReplace ? 'Replace' : 'Save';
  const dismiss = useConfirmedClose(name !== (replaces ?? ''), saveLabel, onClose);

  function addScenarioTo(fileText: string): string {
    if (!mayReplace && readScenarios(fileText).some((other) => other.name === name)) {
      // This turns the button into Replace, so that a second press with the same name succeeds.
      setNameToReplace(name);
      throw new Error('Another scenario has this name. Replace it, or change the name.');
    }
    return withScenarios(fileText, [createScenario(name)]);
  }

  const save = useOneAtATime(async () => {
    try {
      await changeScenarioFile(addScenarioTo);
      toast(`Saved the scenario “${name}”.`, { tone: 'success', action: { label: 'Show', run: showScenarios } });
      onSaved?.(name);
      onClose();
    } catch (failure) {
      setError(messageOf(failure));
    }
  });

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (name) void save();
    else setError('Give it a name.');
  }

  return (
    <Dialog
      title="Save as scenario"
      description="It will expect the same path and ending, here and in runsheet test."
      size="small"
      onClose={dismiss}
      action={{ label: saveLabel, type: 'submit', form: formId }}
    >
      <form id={formId} onSubmit={submit}>
        <Field label="Name" hint="Say what happens, such as “The tests fail once”." error={error}>
          <TextInput
            value={typedName}
            onChange={({ target }) => {
              setTypedName(target.value);
              setError(undefined);
            }}
          />
        </Field>
      </form>
    </Dialog>
  );
}
