import { Trash2 } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { nameRefusal, renameResult } from '../../workflow/edits/rename.ts';
import { withResult } from '../../workflow/identity.ts';
import { nameClaimer } from '../../workflow/names.ts';
import { patched } from '../../workflow/values.ts';
import { NameField } from '../kinds/fields/NameField.tsx';
import { applyEdit, currentWorkflow } from '../store/document.ts';
import { variableOptions } from '../store/variables.ts';
import { VariableInput } from '../text/VariableInput.tsx';
import { addAndSelect } from '../ui/add-and-select.ts';
import { IconButton } from '../ui/Button.tsx';
import { Field } from '../ui/Field.tsx';
import { ListSection } from './ListSection.tsx';
import styles from './SettingsDialog.module.css';

/** Without `text`, it removes the result. */
function setResult(name: string, text?: string): void {
  // Typing a value makes one undo step. Adding, emptying or removing a result is an undo step of its own.
  const mergeKey = text ? `result ${name}` : undefined;
  applyEdit((workflow) => {
    const results = withResult(workflow.results ?? {}, name, text);
    return patched(workflow, { results: Object.keys(results).length > 0 ? results : undefined });
  }, mergeKey);
}

export function Results({ results }: { results: Record<string, string> }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const names = Object.keys(results);
  const namedResults = names.map((name) => ({ name }));
  const add = (): void =>
    addAndSelect(
      () => setResult(nameClaimer(names)('result'), ''),
      () => list.current?.lastElementChild,
    );
  const row = (name: string, index: number): ReactNode => (
    <li key={index}>
      <NameField
        label="Result name"
        value={name}
        refusal={(wanted) => nameRefusal(wanted, namedResults)}
        onCommit={(wanted) => applyEdit((workflow) => renameResult(workflow, name, wanted))}
      />
      <Field label="Value">
        <VariableInput
          rows={1}
          placeholder="Type {{ to use a step’s result"
          value={results[name] ?? ''}
          variables={() => variableOptions(currentWorkflow(), currentWorkflow())}
          onChange={(text) => setResult(name, text)}
        />
      </Field>
      <IconButton icon={Trash2} label={`Remove result ${name}`} onClick={() => setResult(name)} />
    </li>
  );
  return (
    <ListSection
      title="Results"
      description="What another workflow gets when it runs this one."
      addLabel="Add result"
      onAdd={add}
      rows={names.map(row)}
      listRef={list}
      className={styles.results}
    />
  );
}
