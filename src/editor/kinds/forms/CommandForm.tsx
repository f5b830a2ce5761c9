import { Play, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { withCallResults } from '../../../workflow/calls/results.ts';
import { freeEnvName, withEnvRenamed, withVariablesInEnv } from '../../../workflow/edits/command-env.ts';
import type { DataOf } from '../../../workflow/kinds/index.ts';
import { DEFAULT_COMMAND_TIMEOUT_SECONDS, isEnvName } from '../../../workflow/kinds/shell.ts';
import { referencesIn } from '../../../workflow/references.ts';
import { isBlank, patched } from '../../../workflow/values.ts';
import type { Variable } from '../../../workflow/variables.ts';
import { backend } from '../../backend/backend.ts';
import { useCalled } from '../../store/called.ts';
import { markTypedByUser, trustCommand, useNeedsTrust } from '../../store/command-trust.ts';
import { currentWorkflow } from '../../store/document.ts';
import { useIsTracked } from '../../store/expanded.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { currentFlow, useView } from '../../store/view.ts';
import { addAndSelect } from '../../ui/add-and-select.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { Checkbox, Disclosure, Field, FieldRow, Select, TextInput } from '../../ui/Field.tsx';
import { CommandText } from '../CommandText.tsx';
import { NameField } from '../fields/NameField.tsx';
import { NumberField } from '../fields/NumberField.tsx';
import { StepText } from '../fields/StepText.tsx';
import styles from '../forms.module.css';
import type { FormProps } from './form.ts';

const TryCommandDialog = dialogOnDemand(() => import('../TryCommandDialog.tsx'));

export function CommandForm({ node, set }: FormProps<'shell'>): ReactNode {
  const { data } = node;
  const inMainFlow = useView(({ flowId }) => flowId === undefined);
  const isRunByRunsheet = useIsTracked() && inMainFlow;
  const needsTrust = useNeedsTrust(node.id);
  const [isTrying, setTrying] = useState(false);
  // Decided once, so that the description field does not move while the user types in it.
  const [startedWithDescription] = useState(Boolean(data.description));
  const envList = useRef<HTMLDivElement>(null);

  /** For edits of what is run. It marks them as the user's own, so that a trusted command stays trusted. */
  const setKeepingTrust: typeof set = (patch, by) => {
    markTypedByUser(node.id);
    set(patch, by);
  };

  function addEnvVariable(): void {
    const name = freeEnvName('NAME', data.env);
    addAndSelect(
      () => setKeepingTrust({ env: { ...data.env, [name]: '' } }, 'click'),
      () => envList.current?.lastElementChild,
    );
  }

  const descriptionField = (
    <StepText
      label="Text for the agent"
      hint="The export puts it before the command."
      rows={1}
      value={data.description}
      onChange={(text) => set({ description: text || undefined })}
    />
  );

  return (
    <>
      <CommandField node={node} set={setKeepingTrust} isRunByRunsheet={isRunByRunsheet} />
      <div className={styles.ports} ref={envList}>
        {Object.keys(data.env ?? {}).map((name, index) => (
          <EnvVariable key={index} node={node} set={setKeepingTrust} name={name} />
        ))}
      </div>
      {inMainFlow && needsTrust && <TrustNotice data={data} isRunByRunsheet={isRunByRunsheet} />}
      <RequiredFields node={node} set={set} inMainFlow={inMainFlow} />
      {backend.local && (
        <Button icon={Play} className={styles.alone} disabled={isBlank(data.command)} onClick={() => setTrying(true)}>
          Try it
        </Button>
      )}
      {startedWithDescription && descriptionField}
      <Disclosure title="Folder, timeout and environment">
        <FolderAndTimeout node={node} set={setKeepingTrust} />
        <Button size="small" icon={Plus} className={styles.alone} onClick={addEnvVariable}>
          Add environment variable
        </Button>
        {!startedWithDescription && descriptionField}
        {isRunByRunsheet && <NeverRepeatField node={node} set={set} />}
      </Disclosure>
      {isTrying && <TryCommandDialog node={node} onClose={() => setTrying(false)} />}
    </>
  );
}

function RequiredFields({ node, set, inMainFlow }: FormProps<'shell'> & { inMainFlow: boolean }): ReactNode {
  const { required } = node.data;
  // Nothing is enforced in a sub-flow. A command there that is required already keeps the box, so it can be cleared.
  if (!inMainFlow && !required) return null;
  return (
    <>
      <Checkbox
        label="Required"
        hint="A run that takes this path cannot finish until it has passed."
        checked={Boolean(required)}
        onChange={({ target }) => set({ required: target.checked || undefined }, 'click')}
      />
      {required && <RecheckField node={node} set={set} />}
    </>
  );
}

/** A command that is not required is never rechecked, but a failed recheck can send the run over it again. */
function NeverRepeatField({ node: { data }, set }: FormProps<'shell'>): ReactNode {
  // A required command has this choice in `RecheckField`.
  if (data.required) return null;
  return (
    <Checkbox
      label="Never repeat it after a failed recheck"
      hint="For an action such as a deploy."
      checked={data.recheck === false}
      onChange={({ target }) => set({ recheck: target.checked ? false : undefined }, 'click')}
    />
  );
}

/** Whether the workflow defines the variable. Other text in braces may belong to the command, as a template does. */
function isWorkflowVariable(variable: Variable): boolean {
  const workflow = withCallResults(currentWorkflow(), useCalled.getState());
  const inMainFlow = useView.getState().flowId === undefined;
  return referencesIn(workflow, inMainFlow ? workflow : currentFlow()).isDefined(variable);
}

function CommandField({
  node: { data },
  set,
  isRunByRunsheet,
}: FormProps<'shell'> & { isRunByRunsheet: boolean }): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);

  /** A `{{variable}}` in the command becomes an environment variable, so that its value is never run as code. */
  function setCommand(command: string): void {
    const rewritten = withVariablesInEnv({ ...data, command }, isWorkflowVariable);
    const hasMovedVariables = rewritten.command !== command;
    if (!hasMovedVariables || !field.current) {
      set({ command });
      return;
    }
    // The text before the caret has changed, so the caret keeps its distance from the end.
    const distanceFromEnd = field.current.value.length - field.current.selectionEnd;
    const caret = rewritten.command.length - distanceFromEnd;
    // The field must hold the new text before the caret can be placed in it.
    flushSync(() => set(rewritten));
    field.current.setSelectionRange(caret, caret);
  }

  const runner = isRunByRunsheet ? 'Runsheet' : 'The agent';
  return (
    <StepText
      mono
      ref={field}
      label="Command"
      hint={`${runner} runs it, and exit code 0 passes. Type {{ to pass it a value.`}
      placeholder="npm test"
      value={data.command}
      onChange={setCommand}
    />
  );
}

function FolderAndTimeout({ node: { data }, set }: FormProps<'shell'>): ReactNode {
  return (
    <FieldRow>
      <Field label="Folder">
        <TextInput
          mono
          placeholder="The agent’s"
          value={data.cwd ?? ''}
          onChange={({ target }) => set({ cwd: target.value || undefined })}
        />
      </Field>
      <NumberField
        label="Timeout in seconds"
        fallback={DEFAULT_COMMAND_TIMEOUT_SECONDS}
        value={data.timeoutSeconds}
        onChange={(timeoutSeconds) => set({ timeoutSeconds })}
      />
    </FieldRow>
  );
}

interface TrustNoticeProps {
  data: DataOf<'shell'>;
  isRunByRunsheet: boolean;
}

function TrustNotice({ data, isRunByRunsheet }: TrustNoticeProps): ReactNode {
  return (
    <Callout tone={isRunByRunsheet ? 'warning' : 'neutral'}>
      <div className={styles.ports}>
        <p>
          {isRunByRunsheet
            ? 'Runsheet would run this with no permission prompt. A run cannot start until you trust it.'
            : 'In a run from the editor or a headless run, Runsheet runs this with no permission prompt. Such a run needs your trust.'}
        </p>
        <CommandText command={data} />
        <Button size="small" onClick={() => trustCommand(data)}>
          Trust this command
        </Button>
      </div>
    </Callout>
  );
}

const RECHECK_HINTS = {
  check: 'For tests and linters. The run completes only if it passes on the final files.',
  action: 'For an action such as a deploy, or a precondition such as a clean working tree.',
  undecided: undefined,
};

function RecheckField({ node: { data }, set }: FormProps<'shell'>): ReactNode {
  let choice: keyof typeof RECHECK_HINTS = data.recheck === false ? 'action' : 'check';
  // An older file did not say whether its command is safe to repeat, so the user has to choose.
  if (data.recheckUndecided && data.recheck === undefined) choice = 'undecided';
  return (
    <Field label="If files change after it passed" hint={RECHECK_HINTS[choice]}>
      <Select
        value={choice}
        onChange={({ target }) => set({ recheck: target.value === 'check', recheckUndecided: undefined }, 'click')}
      >
        {choice === 'undecided' && <option value="undecided">Choose…</option>}
        <option value="check">Run it again</option>
        <option value="action">Never repeat it</option>
      </Select>
    </Field>
  );
}

function EnvVariable({ node: { data }, set, name }: FormProps<'shell'> & { name: string }): ReactNode {
  const { env = {} } = data;

  function refusal(wanted: string): string | undefined {
    if (!isEnvName(wanted)) return 'Use A to Z, digits and _, and do not start with a digit.';
    return Object.hasOwn(env, wanted) ? `${wanted} is set already.` : undefined;
  }

  function remove(): void {
    const others = patched(env, { [name]: undefined });
    set({ env: Object.keys(others).length > 0 ? others : undefined }, 'click');
  }

  return (
    <fieldset aria-label={`Environment variable ${name}`}>
      <div className={styles.named}>
        <NameField
          label="Environment variable"
          value={name}
          refusal={refusal}
          onCommit={(wanted) => set(withEnvRenamed(data, name, wanted), 'click')}
        />
        <IconButton size="small" icon={Trash2} label={`Remove ${name}`} onClick={remove} />
      </div>
      <StepText
        mono
        label="Value"
        rows={1}
        value={env[name]}
        onChange={(value) => set({ env: { ...env, [name]: value } })}
      />
    </fieldset>
  );
}
