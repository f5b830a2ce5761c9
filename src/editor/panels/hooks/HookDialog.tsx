import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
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

/** Edits a hook's trigger and options. Its action is edited in the MCP wizard, whose Finish saves everything. */
export default function HookDialog({ request, onClose }: { request: HookRequest; onClose(): void }): ReactNode {
  const isNew = !('id' in request);
  const [base] = useState(() => {
    const workflow = currentWorkflow();
    // The hook may have changed while this dialog was loading.
    return isNew || workflow.mcpHooks?.includes(request) ? workflow : putHook(workflow, request);
  });
  const [draft, setDraft] = useState<McpHook>(() =>
    isNew
      ? { id: newId('hook'), name: '', enabled: true, when: request.when, action: emptyAction(), required: false }
      : request,
  );
  const [seconds, setSeconds] = useState(String(draft.timeoutSeconds ?? ''));
  const [inWizard, setInWizard] = useState(false);
  const change = (patch: Partial<McpHook>): void => setDraft(patched(draft, patch));
  const when = normalizeTrigger(draft.when);
  const isTimeoutValid = seconds === '' || (Number(seconds) > 0 && Number(seconds) <= MAX_TIMEOUT_SECONDS);
  const context = useHookContext({ ...draft, when, timeoutSeconds: Number(seconds) || undefined }, inWizard);
  const obstacle =
    triggerObstacle(when, currentWorkflow().nodes) ??
    (isTimeoutValid ? undefined : `Give a timeout above 0 and up to ${MAX_TIMEOUT_SECONDS} seconds.`);
  const hasChanges = isNew
    ? Boolean(draft.name || draft.failureCriteria)
    : !isSame(draft, request) || seconds !== String(request.timeoutSeconds ?? '');
  const dismiss = useConfirmedClose(hasChanges, isNew ? 'Finish' : 'Save', onClose);

  function save(newAction?: McpAction): void {
    const action = newAction ?? draft.action;
    const name = draft.name.trim() || action.toolName || `${action.serverId} task`;
    // A hook's own list of tools was made for the action that it came with.
    const tools = action.serverId === draft.action.serverId ? draft.tools : undefined;
    const hook = patched(draft, { name, when, action, tools, timeoutSeconds: Number(seconds) || undefined });
    const edited = isSame(hook, request) ? base : putHook(base, hook);
    mergeEdit({ base, edited }, (merged) => {
      // The user has just set up this action, so it needs no further consent.
      if (newAction) void trustHook(hook);
      if (!applyEdit(() => merged)) return;
      announce(`${isNew ? 'Added' : 'Saved'} the hook ${name}`);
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

  return (
    <Dialog
      title={isNew ? 'Add a hook' : 'Edit hook'}
      description={isNew && 'A hook calls an MCP tool at a set moment of every run. First choose when.'}
      footer={<p className={styles.obstacle}>{obstacle}</p>}
      action={{
        label: isNew ? 'Choose the action' : 'Save',
        disabled: Boolean(obstacle),
        onClick: () => (isNew ? setInWizard(true) : save()),
      }}
      onClose={dismiss}
    >
      <TriggerFields when={draft.when} onChange={(next) => change({ when: next })} />
      <FieldRow>
        <Field label="Name">
          <TextInput
            placeholder="Named after its tool"
            value={draft.name}
            onChange={({ target }) => change({ name: target.value })}
          />
          <SecretNote text={draft.name} />
        </Field>
        {!isNew && isCalledByRunsheet(draft) && (
          <Field label="Timeout in seconds">
            <TextInput
              type="number"
              min={1}
              placeholder={String(DEFAULT_HOOK_TIMEOUT_SECONDS)}
              value={seconds}
              onChange={({ target }) => setSeconds(target.value)}
            />
          </Field>
        )}
      </FieldRow>
      <Checkbox
        label="Required"
        hint="Claude Code cannot finish without it, and the run stops if it fails. After an optional hook fails, the run continues."
        checked={draft.required}
        onChange={({ target }) => change({ required: target.checked })}
      />
      {!isNew && (isCalledByRunsheet(draft) || draft.expect) && (
        <HookExpectation hook={draft} onChange={(expect) => change({ expect })} />
      )}
      {!isCalledByRunsheet(draft) && (
        <Field label="It fails if" hint="The agent judges the result by this.">
          <TextArea
            rows={2}
            value={draft.failureCriteria ?? ''}
            onChange={({ target }) => change({ failureCriteria: target.value || undefined })}
          />
          <SecretNote text={draft.failureCriteria} />
        </Field>
      )}
      {!isCalledByRunsheet(draft) && Array.isArray(draft.inputs) && (
        <HookParameters lines={draft.inputs} onChange={(inputs) => change({ inputs })} />
      )}
      {!isNew && (
        <section className={styles.card} aria-label="Action">
          <div className={styles.line}>
            <div>
              <h3>{callTitle(draft.action)}</h3>
              <p className="note">{MODE_TITLES[draft.action.mode]}</p>
            </div>
            <Button icon={Pencil} disabled={Boolean(obstacle)} onClick={() => setInWizard(true)}>
              Change the action
            </Button>
          </div>
          <ActionSummary action={draft.action} />
        </section>
      )}
    </Dialog>
  );
}
