import type { ReactNode } from 'react';
import { useView } from '../../store/view.ts';
import { Field, Select } from '../../ui/Field.tsx';
import { StepText } from '../fields/StepText.tsx';
import type { FormProps } from './form.ts';

export function EndForm({ node: { data }, set }: FormProps<'end'>): ReactNode {
  const inMainFlow = useView(({ flowId }) => flowId === undefined);
  const fails = data.outcome === 'failure';
  // A file may have a message on a successful end, where it is ignored. It is shown so that the user can remove it.
  const showsMessage = fails || Boolean(data.message);
  const effect = inMainFlow
    ? 'The run fails here. Resuming it returns to the decision that led here.'
    : 'The step that runs this sub-flow fails.';

  function setOutcome(outcome: string): void {
    set(outcome === 'failure' ? { outcome } : { outcome: undefined, message: undefined }, 'click');
  }

  return (
    <>
      <Field label="Outcome" hint={fails && effect}>
        <Select value={data.outcome ?? 'success'} onChange={({ target }) => setOutcome(target.value)}>
          <option value="success">Success</option>
          <option value="failure">Failure</option>
        </Select>
      </Field>
      {showsMessage && (
        <StepText
          label="Message"
          hint="The reason that the user sees. Type {{ to use a result."
          placeholder="Why does it stop here?"
          value={data.message}
          onChange={(message) => set({ message: message || undefined })}
        />
      )}
    </>
  );
}
