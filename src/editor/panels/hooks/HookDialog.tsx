import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Workflow } from '../../../workflow/document.ts';
import { putHook } from '../../../workflow/edits/hooks.ts';
import { DEFAULT_HOOK_TIMEOUT_SECONDS, isCalledByRunsheet, type McpHook } from '../../../workflow/hooks.ts';
import { emptyAction, type McpAction, MODE_TITLES } from '../../../workflow/mcp/action.ts';
import { newId } from '../../../workflow/names.ts';
import { isSame } from '../../../workflow/three-way.ts';
import { patched } from '../../../workflow/values.ts';
import { applyEdit, currentWorkflow } from '../../store/document.ts';
import { mergeEdit } from '../../store/merge-edit.ts';
import { SecretNote } from '../../text/SecretNote.tsx';
import { Button } from '../../ui/Button.tsx';
import { Dialog } from '../../ui/Dialog.tsx';
import { Checkbox, Field, FieldRow, TextArea, TextInput } from '../../ui/Field.tsx';
import { announce, toastError } from '../../ui/notices.ts';
import { useConfirmedClose } from '../../ui/use-confirmed-close.ts';
import { McpWizard } from '../../wizard/McpWizard.tsx';
import { ActionSummary } from './HookCard.tsx';
import { HookExpectation } from './HookExpectation.tsx';
import { HookParameters } from './HookParameters.tsx';
import styles from './Hooks.module.css';
import { normalizeTrigger, TriggerFields, triggerObstacle } from './TriggerFields.tsx';
import { callTitle, triggerTitle, variablesOn } from './triggers.ts';
import { trustHook } from './trust.ts';
import { useHookContext } from './use-hook-context.ts';

/** A hook to edit, or the trigger that a new one starts with. */
export type HookRequest = McpHook | Pick<McpHook, 'when'>;

const MAX_TIMEOUT_SECONDS = 3600;

function firstDraft(request: HookRequest): McpHook {
  if ('id' in request) return request;
  return { id: newId('hook'), name: '', enabled: true, when: request.when, action: emptyAction(), required: false };
}

/**
 * The workflow that the edit starts from. If the hook has changed since the user pressed Edit, as it may while this
 * dialog loads, the version in `request` is put back. Saving then merges with that change instead of undoing it.
 */
function baseWorkflowFor(request: HookRequest): Workflow {
  const workflow = currentWorkflow();
  if (!('id' in request)) return workflow;
  const isUnchanged = workflow.mcpHooks?.includes(request);
  return isUnchanged ? workflow : putHook(workflow, request);
}

/** An empty field is valid, and means the default. */
function timeoutObstacle(timeoutText: string): string | undefined {
  const isValid = timeoutText === '' || (Number(timeoutText) > 0 && Number(timeoutText) <= MAX_TIMEOUT_SECONDS);
  return isValid ? undefined : `Give a timeout above 0 and up to ${MAX_TIMEOUT_SECONDS} seconds.`;
}

/** Whether closing the dialog would lose something. In a new hook, only typed text counts. */
function hasChanges(request: HookRequest, draft: McpHook, timeoutText: string): boolean {
  const isNew = !('id' in request);
  if (isNew) {
    const hasTypedPattern = (draft.when.tool ?? '') !== (request.when.tool ?? '');
    return hasTypedPattern || Boolean(draft.name || draft.failureCriteria);
  }
  return !isSame(draft, request) || timeoutText !== String(request.timeoutSeconds ?? '');
}

/** Gives a hook its action, and a name if it has none. */
function withAction(hook: McpHook, action: McpAction): McpHook {
  const name = hook.name.trim() || action.toolName || `${action.serverId} task`;
  // The hook's list of allowed tools belongs to one server, so it is dropped when the server changes.
  const tools = action.serverId === hook.action.serverId ? hook.tools : undefined;
  return patched(hook, { name, action, tools });
}

/** Only Runsheet's own calls are checked by a rule. A rule left on any other hook is shown so that it can be removed. */
function hasRuleFields(hook: McpHook): boolean {
  return isCalledByRunsheet(hook) || hook.expect !== undefined;
}

/** Edits a hook's trigger and options. Its action is edited in the MCP wizard, whose Finish saves everything. */
export default function HookDialog({ request, onClose }: { request: HookRequest; onClose(): void }): ReactNode {
  const isNew = !('id' in request);
  // Saving merges the edit with whatever has changed in the workflow since this copy.
  const [base] = useState(() => baseWorkflowFor(request));
  const [draft, setDraft] = useState(() => firstDraft(request));
  const [timeoutText, setTimeoutText] = useState(String(draft.timeoutSeconds ?? ''));
  const [inWizard, setInWizard] = useState(false);
  const change = (patch: Partial<McpHook>): void => setDraft(patched(draft, patch));
  const when = normalizeTrigger(draft.when);
  const timeoutSeconds = Number(timeoutText) || undefined;
  const context = useHookContext({ ...draft, when, timeoutSeconds }, inWizard);
  const obstacle = triggerObstacle(when, currentWorkflow().nodes) ?? timeoutObstacle(timeoutText);
  const dismiss = useConfirmedClose(hasChanges(request, draft, timeoutText), isNew ? 'Finish' : 'Save', onClose);

  /** `newAction` is given when the user finishes the wizard. */
  function save(newAction?: McpAction): void {
    const action = newAction ?? draft.action;
    const hook = patched(withAction(draft, action), { when, timeoutSeconds });
    const isUnchanged = isSame(hook, request);
    const edited = isUnchanged ? base : putHook(base, hook);
    mergeEdit({ base, edited }, (merged) => {
      // The user has just set up this action, so it needs no further consent.
      if (newAction) void trustHook(hook);
      const isApplied = applyEdit(() => merged);
      if (!isApplied) return;
      announce(`${isNew ? 'Added' : 'Saved'} the hook ${hook.name}`);
      onClose();
    }).catch(toastError);
  }

  if (inWizard) {
    return (
      <McpWizard
        title={`Hook: ${triggerTitle(currentWorkflow(), when)}`}
        value={draft.action}
        hook={context}
        variables={() => variablesOn(currentWorkflow(), when)}
        onFinish={save}
        onCancel={() => setInWizard(false)}
      />
    );
  }

  const openWizard = (): void => setInWizard(true);
  const mainButton = isNew
    ? { label: 'Choose the action', onClick: openWizard }
    : { label: 'Save', onClick: () => save() };
  return (
    <Dialog
      title={isNew ? 'Add a hook' : 'Edit hook'}
      description={isNew && 'A hook calls an MCP tool at a set moment of every run. First choose when.'}
      footer={<p className={styles.obstacle}>{obstacle}</p>}
      action={{ ...mainButton, disabled: Boolean(obstacle) }}
      onClose={dismiss}
    >
      <TriggerFields when={draft.when} onChange={(next) => change({ when: next })} />
      <FieldRow>
        <HookNameField name={draft.name} onChange={(name) => change({ name })} />
        {!isNew && isCalledByRunsheet(draft) && <TimeoutField text={timeoutText} onChange={setTimeoutText} />}
      </FieldRow>
      <Checkbox
        label="Required"
        hint="The agent cannot finish without it, and the run stops if it fails. After an optional hook fails, the run continues."
        checked={draft.required}
        onChange={({ target }) => change({ required: target.checked })}
      />
      {!isNew && hasRuleFields(draft) && <HookExpectation hook={draft} onChange={(expect) => change({ expect })} />}
      {!isCalledByRunsheet(draft) && <AgentFields hook={draft} onChange={change} />}
      {!isNew && <ActionCard action={draft.action} disabled={Boolean(obstacle)} onEdit={openWizard} />}
    </Dialog>
  );
}

function HookNameField({ name, onChange }: { name: string; onChange(name: string): void }): ReactNode {
  return (
    <Field label="Name">
      <TextInput placeholder="Named after its tool" value={name} onChange={({ target }) => onChange(target.value)} />
      <SecretNote text={name} />
    </Field>
  );
}

function TimeoutField({ text, onChange }: { text: string; onChange(text: string): void }): ReactNode {
  return (
    <Field label="Timeout in seconds">
      <TextInput
        type="number"
        min={1}
        placeholder={String(DEFAULT_HOOK_TIMEOUT_SECONDS)}
        value={text}
        onChange={({ target }) => onChange(target.value)}
      />
    </Field>
  );
}

/** The fields of a hook that the agent carries out. */
function AgentFields({ hook, onChange }: { hook: McpHook; onChange(patch: Partial<McpHook>): void }): ReactNode {
  // A file may also give the inputs as an object. Only a list can be edited here.
  const inputLines = Array.isArray(hook.inputs) ? hook.inputs : undefined;
  return (
    <>
      <Field label="It fails if" hint="The agent judges the result by this.">
        <TextArea
          rows={2}
          value={hook.failureCriteria ?? ''}
          onChange={({ target }) => onChange({ failureCriteria: target.value || undefined })}
        />
        <SecretNote text={hook.failureCriteria} />
      </Field>
      {inputLines && <HookParameters lines={inputLines} onChange={(inputs) => onChange({ inputs })} />}
    </>
  );
}

interface ActionCardProps {
  action: McpAction;
  disabled: boolean;
  onEdit(): void;
}

function ActionCard({ action, disabled, onEdit }: ActionCardProps): ReactNode {
  return (
    <section className={styles.card} aria-label="Action">
      <div className={styles.line}>
        <div>
          <h3>{callTitle(action)}</h3>
          <p className="note">{MODE_TITLES[action.mode]}</p>
        </div>
        <Button icon={Pencil} disabled={disabled} onClick={onEdit}>
          Change the action
        </Button>
      </div>
      <ActionSummary action={action} />
    </section>
  );
}
