import { LogIn, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { stemOf } from '../../../storage/names.ts';
import { calledWorkflow } from '../../../workflow/calls/called.ts';
import { defaultOf, type WorkflowInput } from '../../../workflow/document.ts';
import { nameIfUnnamed } from '../../../workflow/edits/rename.ts';
import { asText } from '../../../workflow/mcp/arguments/fill.ts';
import { toName } from '../../../workflow/names.ts';
import { patched } from '../../../workflow/values.ts';
import { stepPath } from '../../../workflow/variables.ts';
import { backend } from '../../backend/backend.ts';
import { useCalled } from '../../store/called.ts';
import { applyEdit, useDocument } from '../../store/document.ts';
import { openCalled } from '../../store/requested-file.ts';
import { useView } from '../../store/view.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { CalledTrust } from '../fields/CalledTrust.tsx';
import { ChoiceField } from '../fields/ChoiceField.tsx';
import { StepText } from '../fields/StepText.tsx';
import styles from '../forms.module.css';
import type { FormProps } from './form.ts';
import { typingMergeKey } from './form.ts';

const NO_OTHERS_HINT = 'There is no other workflow yet. Select steps, and choose “Move into a workflow”.';

/** The names of the project's other workflows, by the stems of their files. It is undefined until they have loaded. */
function useCallableWorkflows(): Record<string, string> | undefined {
  const ownFile = useDocument(({ path }) => path);
  const [callable, setCallable] = useState<Record<string, string>>();
  useEffect(() => {
    async function load(): Promise<void> {
      // Workflows in the older product's folder (`older`) are left out, because they only open as copies.
      const others = (await backend.workflows.list()).filter(({ file, older }) => file !== ownFile && !older);
      others.sort((a, b) => a.name.localeCompare(b.name));
      setCallable(Object.fromEntries(others.map(({ file, name }) => [stemOf(file), name])));
    }
    // A failure is ignored, because the editor already says when it cannot reach Runsheet.
    load().catch(() => undefined);
  }, [ownFile]);
  return callable;
}

function placeholderOf(input: WorkflowInput): string {
  const fallback = defaultOf(input);
  if (fallback !== undefined) return `Default: ${asText(fallback)}`;
  return input.required ? 'Required' : 'Optional';
}

export function WorkflowCallForm({ node, set }: FormProps<'workflow'>): ReactNode {
  const { workflow: name } = node.data;
  const callable = useCallableWorkflows();
  const callee = useCalled((called) => calledWorkflow(called, name));
  const results = Object.keys(callee?.results ?? {});

  function chooseWorkflow(chosen = ''): void {
    set({ workflow: chosen });
    // If no name can be made from the choice, this is empty, and the step keeps its name.
    const stepName = toName(chosen, '');
    const { flowId } = useView.getState();
    // `set` used the same merge key, so both edits make one undo step.
    const mergeKey = typingMergeKey(node.id, ['workflow']);
    applyEdit((workflow) => nameIfUnnamed(workflow, node, stepName, flowId), mergeKey);
  }

  const hasNoOthers = callable && Object.keys(callable).length === 0;
  const hint = hasNoOthers ? NO_OTHERS_HINT : callee?.description;
  return (
    <>
      <ChoiceField label="Workflow" hint={hint} choices={callable ?? {}} value={name} onChange={chooseWorkflow} />
      {callee && (
        <Button icon={LogIn} className={styles.alone} onClick={() => openCalled(name)}>
          Open workflow
        </Button>
      )}
      <CallInputs node={node} set={set} declared={callee?.inputs ?? []} />
      {results.length > 0 && (
        <div className="note">
          Later steps can use its results:
          {results.map((result) => (
            <p key={result}>
              <code>{`{{${stepPath(node.name, result)}}}`}</code>
            </p>
          ))}
        </div>
      )}
      {backend.local && callee && <CalledTrust callId={node.id} />}
    </>
  );
}

/** A field for each input that the called workflow declares, and for each other one that the step still passes. */
function CallInputs({ node, set, declared }: FormProps<'workflow'> & { declared: WorkflowInput[] }): ReactNode {
  const { inputs = {} } = node.data;
  const given = new Map(Object.entries(inputs));
  const undeclared = [...given.keys()].filter((input) => !declared.some((one) => one.name === input));

  function setInput(input: string, text: string | undefined): void {
    const changed = patched(inputs, { [input]: text });
    set({ inputs: Object.keys(changed).length > 0 ? changed : undefined });
  }

  return (
    <>
      {declared.map((input) => (
        <StepText
          key={input.name}
          label={input.name}
          hint={input.description}
          rows={1}
          placeholder={placeholderOf(input)}
          value={given.get(input.name)}
          onChange={(text) => setInput(input.name, text || undefined)}
        />
      ))}
      {/* An emptied field keeps its input here, since removing the input would remove the field too. */}
      {undeclared.map((input) => (
        <div key={input} className={styles.named}>
          <StepText label={input} rows={1} value={given.get(input)} onChange={(text) => setInput(input, text)} />
          <IconButton size="small" icon={Trash2} label={`Remove ${input}`} onClick={() => setInput(input, undefined)} />
        </div>
      ))}
    </>
  );
}
