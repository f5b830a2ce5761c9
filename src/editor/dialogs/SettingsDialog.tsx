import { Trash2 } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { Workflow, WorkflowInput } from '../../workflow/document.ts';
import { addInput } from '../../workflow/edits/flow.ts';
import { nameRefusal, renameInput } from '../../workflow/edits/rename.ts';
import { asText } from '../../workflow/mcp/arguments/fill.ts';
import { patched } from '../../workflow/values.ts';
import { WorkflowNameField } from '../files/WorkflowNameField.tsx';
import { ModelField } from '../kinds/fields/ModelField.tsx';
import { NameField } from '../kinds/fields/NameField.tsx';
import { applyEdit, useDocument } from '../store/document.ts';
import { startOptions } from '../store/variables.ts';
import { closeDialog } from '../store/view.ts';
import { SecretNote } from '../text/SecretNote.tsx';
import { VariableInput } from '../text/VariableInput.tsx';
import { addAndSelect } from '../ui/add-and-select.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Checkbox, Field, FieldRow, TextArea, TextInput } from '../ui/Field.tsx';
import { AttachedFiles } from './AttachedFiles.tsx';
import { ListSection } from './ListSection.tsx';
import { Results } from './Results.tsx';

function patchWorkflow(patch: Partial<Workflow>, mergeKey?: string): void {
  applyEdit((workflow) => patched(workflow, patch), mergeKey);
}

export default function SettingsDialog(): ReactNode {
  const workflow = useDocument((state) => state.workflow);
  const { opened } = workflow;
  return (
    <Dialog
      title="Workflow settings"
      onClose={closeDialog}
      footer={
        <Button variant="primary" onClick={closeDialog}>
          Done
        </Button>
      }
    >
      <WorkflowNameField />
      <Field label="Description" hint="Claude reads this to decide when the workflow applies.">
        <TextArea
          rows={1}
          value={workflow.description ?? ''}
          onChange={({ target }) => patchWorkflow({ description: target.value }, 'description')}
        />
        <SecretNote text={workflow.description} />
      </Field>
      <Field label="Instructions" hint="They apply to every step, and to each agent that the workflow defines.">
        <VariableInput
          rows={1}
          placeholder="Never push to main."
          value={workflow.instructions ?? ''}
          variables={() => startOptions(workflow)}
          onChange={(text) => patchWorkflow({ instructions: text || undefined }, 'instructions')}
        />
      </Field>
      <Inputs inputs={workflow.inputs ?? []} />
      <Results results={workflow.results ?? {}} />
      <AttachedFiles files={workflow.attachments ?? []} />
      <CommandOptions options={workflow.slashCommandOptions ?? {}} />
      {opened && (
        <Checkbox
          label="Use Runsheet’s layout"
          hint="The export gets Runsheet’s headings and step numbers, in place of the layout of the skill that you opened."
          checked={Boolean(opened.ownLayout)}
          onChange={({ target }) =>
            patchWorkflow({ opened: patched(opened, { ownLayout: target.checked || undefined }) })
          }
        />
      )}
      <Checkbox
        label="Track runs"
        hint="The agent reports each step to Runsheet, and runs show on the canvas. Hooks and required commands turn this on."
        checked={Boolean(workflow.tracking)}
        onChange={({ target }) => patchWorkflow({ tracking: target.checked || undefined })}
      />
    </Dialog>
  );
}

/** The settings that go into the frontmatter of the exported skill or command. */
function CommandOptions({ options }: { options: NonNullable<Workflow['slashCommandOptions']> }): ReactNode {
  function setOption(patch: typeof options): void {
    const mergeKey = Object.keys(patch).join();
    patchWorkflow({ slashCommandOptions: patched(options, patch) }, mergeKey);
  }
  return (
    <>
      <FieldRow>
        <ModelField
          value={options.model === 'default' ? undefined : options.model}
          onChange={(model) => setOption({ model })}
        />
        <Field label="Argument hint">
          <TextInput
            placeholder="[issue number]"
            value={options.argumentHint ?? ''}
            onChange={({ target }) => setOption({ argumentHint: target.value || undefined })}
          />
          <SecretNote text={options.argumentHint} />
        </Field>
      </FieldRow>
      <Field label="Allowed tools" hint="These run without a permission prompt. Other tools still work, and ask first.">
        <TextInput
          mono
          placeholder="Read, Grep, Bash(git diff *)"
          value={options.allowedTools ?? ''}
          onChange={({ target }) => setOption({ allowedTools: target.value || undefined })}
        />
        <SecretNote text={options.allowedTools} />
      </Field>
      <Checkbox
        label="Only I can start it"
        hint="Claude will not pick this workflow by itself."
        checked={Boolean(options.disableModelInvocation)}
        onChange={({ target }) => setOption({ disableModelInvocation: target.checked || undefined })}
      />
      <Checkbox
        label="Run in a separate context"
        hint="It runs as a sub-agent, without the chat history, and cannot ask questions."
        checked={options.context === 'fork'}
        onChange={({ target }) => setOption({ context: target.checked ? 'fork' : undefined })}
      />
    </>
  );
}

/** A default can be any JSON value. One that is not text is shown as JSON. */
function defaultAsText({ default: value }: WorkflowInput): string {
  if (value === undefined) return '';
  return asText(value);
}

interface InputRowProps {
  input: WorkflowInput;
  index: number;
  inputs: WorkflowInput[];
}

function InputRow({ input, index, inputs }: InputRowProps): ReactNode {
  function update(patch: Partial<WorkflowInput>): void {
    const mergeKey = `input ${index} ${Object.keys(patch)}`;
    patchWorkflow({ inputs: inputs.with(index, patched(input, patch)) }, mergeKey);
  }
  const defaultText = defaultAsText(input);
  return (
    <li>
      <NameField
        label="Input name"
        value={input.name}
        refusal={(name) => nameRefusal(name, inputs)}
        onCommit={(name) => applyEdit((workflow) => renameInput(workflow, input.name, name))}
      />
      <Field label="What it is">
        <TextInput
          value={input.description ?? ''}
          onChange={({ target }) => update({ description: target.value || undefined })}
        />
      </Field>
      <Field label="Default">
        <TextInput value={defaultText} onChange={({ target }) => update({ default: target.value || undefined })} />
      </Field>
      <Checkbox
        label="Required"
        checked={Boolean(input.required)}
        onChange={({ target }) => update({ required: target.checked || undefined })}
      />
      <IconButton
        icon={Trash2}
        label={`Remove input ${input.name}`}
        onClick={() => patchWorkflow({ inputs: inputs.toSpliced(index, 1) })}
      />
      <SecretNote text={input.description} />
      <SecretNote text={defaultText} field={input.name} />
    </li>
  );
}

function Inputs({ inputs }: { inputs: WorkflowInput[] }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const add = (): void =>
    addAndSelect(
      () => applyEdit((workflow) => addInput(workflow, 'input')),
      () => list.current?.lastElementChild,
    );
  return (
    <ListSection
      title="Inputs"
      description={
        <>
          Values given at the start. Steps use them as <code>{'{{inputs.name}}'}</code>.
        </>
      }
      addLabel="Add input"
      onAdd={add}
      rows={inputs.map((input, index) => <InputRow key={index} input={input} index={index} inputs={inputs} />)}
      listRef={list}
    />
  );
}
