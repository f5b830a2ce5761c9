import { Play } from 'lucide-react';
import { type FormEvent, type ReactNode, useState } from 'react';
import { defaultOf, type WorkflowInput } from '../../../workflow/document.ts';
import { asText } from '../../../workflow/mcp/arguments/fill.ts';
import { useDocument } from '../../store/document.ts';
import { Button } from '../../ui/Button.tsx';
import { Spinner } from '../../ui/Feedback.tsx';
import { Field, TextArea } from '../../ui/Field.tsx';
import { submitOnEnter } from '../../ui/submit-on-enter.ts';
import { useRuns } from '../runs/watch.ts';
import { resumeRun, startRun } from './actions.ts';
import { Checks } from './Checks.tsx';
import { resumeLabel } from './launch-status.ts';
import styles from './Run.module.css';
import { useLaunch } from './store.ts';
import { useResumeCheck } from './use-resume-check.ts';

function isMissing(input: WorkflowInput, text = ''): boolean {
  return input.required === true && defaultOf(input) === undefined && text.trim() === '';
}

/** Takes the inputs of a new run, and says what keeps a run from starting or resuming. */
export function StartForm(): ReactNode {
  const { form, check, launch, inputs: typed, isStarting } = useLaunch();
  // The user may edit the workflow while this form offers to resume a run. If the run can then no longer be resumed,
  // the form offers a new run.
  const { refusal } = useResumeCheck(form?.resumeId);
  const resumeId = refusal ? undefined : form?.resumeId;
  const resumedRun = useRuns(({ runs }) => runs?.find(({ id }) => id === resumeId));
  const declaredInputs = useDocument(({ workflow }) => workflow.inputs);
  const [wasSubmitted, setSubmitted] = useState(false);
  // A resumed run keeps the inputs that it began with.
  const inputs = resumeId ? [] : (declaredInputs ?? []);
  const isBlocked = Boolean(check?.blockers.length);
  // Cancel goes back to the last launch, or from resuming to the form for a new run.
  const canCancel = Boolean(launch || resumeId);

  function submit(event: FormEvent): void {
    event.preventDefault();
    setSubmitted(true);
    const hasAllInputs = !inputs.some((input) => isMissing(input, typed.get(input.name)));
    if (resumeId) void resumeRun(resumeId);
    else if (hasAllInputs) void startRun();
  }

  return (
    <>
      <form className={styles.form} aria-label="Start a run" onSubmit={submit} onKeyDown={submitOnEnter}>
        {refusal && <p className="note">{refusal}</p>}
        <p>Runs the workflow as it is now, for real, in this project. Your exports stay as they are.</p>
        {inputs.map((input, index) => (
          <InputField key={index} input={input} showsError={wasSubmitted} />
        ))}
        <div className={styles.buttons}>
          <Button type="submit" variant="primary" icon={Play} disabled={isStarting || isBlocked}>
            {resumeLabel(resumedRun) ?? 'Run'}
          </Button>
          {canCancel && (
            <Button variant="ghost" onClick={() => useLaunch.setState({ form: undefined })}>
              Cancel
            </Button>
          )}
          {isStarting && <Spinner label="Starting" />}
          {check && <span className="note">{check.needsAgent ? 'With your Claude Code' : 'No agent is needed'}</span>}
        </div>
      </form>
      <Checks />
    </>
  );
}

function InputField({ input, showsError }: { input: WorkflowInput; showsError: boolean }): ReactNode {
  const text = useLaunch(({ inputs }) => inputs.get(input.name) ?? '');
  const setText = (value: string): void =>
    useLaunch.setState(({ inputs }) => ({ inputs: new Map(inputs).set(input.name, value) }));
  const error = showsError && isMissing(input, text) ? 'The run needs this input. Give it a value.' : undefined;
  return (
    <Field label={input.name} hint={input.description} error={error}>
      <TextArea
        rows={1}
        placeholder={asText(defaultOf(input) ?? '')}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </Field>
  );
}
