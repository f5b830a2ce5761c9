import { Plus, Trash2, WandSparkles } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { nameRefusal, renameOutput } from '../../workflow/edits/rename.ts';
import { asNewItem } from '../../workflow/identity.ts';
import { nameClaimer } from '../../workflow/names.ts';
import {
  actionOf,
  canFail,
  commandOf,
  holdsAction,
  resultFieldsOf,
  takesOutputs,
  type WorkflowNode,
} from '../../workflow/node.ts';
import { FIELD_TYPES, type FieldType, type Output } from '../../workflow/results.ts';
import { patched, unlessEmpty } from '../../workflow/values.ts';
import { backend } from '../backend/backend.ts';
import { NameField } from '../kinds/fields/NameField.tsx';
import styles from '../kinds/forms.module.css';
import { useToolOutputs } from '../servers/store.ts';
import { applyEdit } from '../store/document.ts';
import { useView } from '../store/view.ts';
import { SecretNote } from '../text/SecretNote.tsx';
import { addAndSelect } from '../ui/add-and-select.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Checkbox, Disclosure, Field, Select, TextArea, TextInput } from '../ui/Field.tsx';
import { editNode } from './edit-node.ts';

const TYPE_TITLES: Record<FieldType, string> = { string: 'Text', number: 'Number', boolean: 'Yes or no', list: 'List' };

/** The fields of a step's result, and its failure port. Folded away until the step uses one of them. */
export function StepResult({ node }: { node: WorkflowNode }): ReactNode {
  const isUsed = Boolean(node.outputs?.length || node.onFailure);
  // It opens when a field is picked in Try it, and stays open when the last one is removed.
  const [wasUsed, setWasUsed] = useState(isUsed);
  if (isUsed && !wasUsed) setWasUsed(true);
  // Settings that do not apply to this step are shown if the file has them, so that they can be removed.
  const hasFields = takesOutputs(node) || Boolean(node.outputs?.length);
  // A command always has the port "Failed", so it needs no option to add one.
  const hasFailureOption = (canFail(node) && !commandOf(node)) || Boolean(node.onFailure);
  if (!hasFields && !hasFailureOption) return null;
  const fieldsTitle = hasFailureOption ? 'Result fields and failure' : 'Result fields';
  const title = hasFields ? fieldsTitle : 'Failure';
  return (
    <Disclosure title={title} open={wasUsed}>
      {hasFields && <Outputs node={node} />}
      {hasFailureOption && (
        <Checkbox
          label="Take another path if it fails"
          hint="Adds the port “Failed”. Without it, a failure stops the run."
          checked={Boolean(node.onFailure)}
          onChange={({ target }) => editNode(node.id, { onFailure: target.checked || undefined })}
        />
      )}
    </Disclosure>
  );
}

function Outputs({ node }: { node: WorkflowNode }): ReactNode {
  const { outputs = [] } = node;
  const list = useRef<HTMLDivElement>(null);
  const toolFields = useToolOutputs(actionOf(node));
  // A field that was picked from the tool's result may have another name, so its path is compared too.
  const hasField = (name: string): boolean => outputs.some((own) => own.name === name || own.path?.join('.') === name);
  const missingToolFields = toolFields.filter(({ name }) => !hasField(name));
  // If the agent chooses the tool, a run may get a different result from the one that was tried.
  const canPickFields = backend.local && holdsAction(node) && node.data.mode !== 'fullNaturalLanguage';

  function append(added: Output[]): void {
    // `asNewItem` keeps a field from being taken for a removed one that had the same name.
    editNode(node.id, { outputs: [...outputs, ...added.map(asNewItem)] });
  }

  function addBlankField(): void {
    const makeUnique = nameClaimer(outputs.map(({ name }) => name));
    addAndSelect(
      () => append([{ name: makeUnique('field'), type: 'string' }]),
      () => list.current?.querySelectorAll('fieldset')[outputs.length],
    );
  }

  return (
    <div className={styles.ports} ref={list}>
      <p className="note">
        {commandOf(node) && 'With fields, the command must print a JSON object. '}
        {canPickFields && 'Press Try it to pick fields from a real result. '}
        Later steps and rules use a field as <code>{`{{steps.${node.name}.${outputs[0]?.name ?? 'FIELD'}}}`}</code>.
      </p>
      {outputs.map((output, index) => (
        <OutputFields key={index} node={node} output={output} index={index} />
      ))}
      <Button size="small" icon={Plus} onClick={addBlankField}>
        Add field
      </Button>
      {missingToolFields.length > 0 && (
        <Button size="small" icon={WandSparkles} onClick={() => append(missingToolFields)}>
          Add the tool’s own fields
        </Button>
      )}
    </div>
  );
}

function OutputFields({ node, output, index }: { node: WorkflowNode; output: Output; index: number }): ReactNode {
  const { outputs = [] } = node;
  const { name, type, description = '', choices } = output;
  const holdsText = type === 'string' || (type === 'list' && !output.itemFields);
  // Choices that a field of another type already has are shown, so that they can be removed.
  const showsChoices = holdsText || choices !== undefined;

  function remove(): void {
    const others = outputs.toSpliced(index, 1);
    editNode(node.id, { outputs: unlessEmpty(others) });
  }

  function set(patch: Partial<Output>): void {
    // Quick edits to the same property of this field have the same key, and so make one undo step.
    const undoKey = `output ${index} ${Object.keys(patch)}`;
    editNode(node.id, { outputs: outputs.with(index, patched(output, patch)) }, undoKey);
  }

  return (
    <fieldset aria-label={`Field ${name}`}>
      <div className={styles.named}>
        <NameField
          label="Field"
          value={name}
          refusal={(wanted) => nameRefusal(wanted, resultFieldsOf(node))}
          onCommit={(wanted) =>
            applyEdit((workflow) => renameOutput(workflow, node.id, name, wanted, useView.getState().flowId))
          }
        />
        <Field label="Type">
          <Select value={type} onChange={({ target }) => set({ type: target.value as FieldType })}>
            {FIELD_TYPES.map((one) => (
              <option key={one} value={one}>
                {TYPE_TITLES[one]}
              </option>
            ))}
          </Select>
        </Field>
        <IconButton size="small" icon={Trash2} label={`Remove field ${name}`} onClick={remove} />
      </div>
      {holdsAction(node) && <FieldSource output={output} />}
      <TextArea
        rows={1}
        aria-label="What it holds"
        placeholder="What it holds"
        value={description}
        onChange={({ target }) => set({ description: target.value || undefined })}
      />
      <SecretNote text={description} />
      {showsChoices && <ChoicesInput choices={choices} onChange={(listed) => set({ choices: listed })} />}
    </fieldset>
  );
}

interface ChoicesInputProps {
  choices: string[] | undefined;
  onChange(choices: string[] | undefined): void;
}

/** The allowed values of a field, separated by commas. */
function ChoicesInput({ choices, onChange }: ChoicesInputProps): ReactNode {
  // The text is shown as typed until the user leaves. Otherwise a comma or a space at its end would disappear.
  const [typedText, setTypedText] = useState<string>();

  function change(text: string): void {
    const listed = text
      .split(',')
      .map((choice) => choice.trim())
      .filter(Boolean);
    setTypedText(text);
    onChange(unlessEmpty(listed));
  }

  return (
    <TextInput
      aria-label="Allowed values"
      placeholder="Any value, or only: low, high"
      value={typedText ?? choices?.join(', ') ?? ''}
      onChange={({ target }) => change(target.value)}
      onBlur={() => setTypedText(undefined)}
    />
  );
}

/** Says where a picked field is in the tool's result. */
function FieldSource({ output: { path, itemFields } }: { output: Output }): ReactNode {
  if (!path) return null;
  return (
    <p className="note">
      From {path.length > 0 ? <code>{path.join('.')}</code> : 'the whole result'}.
      {itemFields && ` Each item has ${itemFields.map(({ name }) => name).join(', ')}.`}
    </p>
  );
}
