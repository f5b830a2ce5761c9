import { Trash2 } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { Flow } from '../../workflow/document.ts';
import { nameRefusal, renameResult } from '../../workflow/edits/rename.ts';
import { withResult } from '../../workflow/identity.ts';
import { nameClaimer } from '../../workflow/names.ts';
import { patched, unlessEmpty } from '../../workflow/values.ts';
import { NameField } from '../kinds/fields/NameField.tsx';
import { applyEdit, currentWorkflow } from '../store/document.ts';
import { type TypedOption, variableOptions } from '../store/variables.ts';
import { VariableInput } from '../text/VariableInput.tsx';
import { addAndSelect } from '../ui/add-and-select.ts';
import { IconButton } from '../ui/Button.tsx';
import { Field } from '../ui/Field.tsx';
import { ListSection } from './ListSection.tsx';
import styles from './SettingsDialog.module.css';

/** The text of each result, by its name. */
type ResultTexts = Record<string, string>;

function editResults(edit: (results: ResultTexts) => ResultTexts, mergeKey?: string): void {
  applyEdit((workflow) => patched(workflow, { results: unlessEmpty(edit(workflow.results ?? {})) }), mergeKey);
}

function setResult(name: string, text: string): void {
  // Typing a value makes one undo step. Adding or emptying a result is an undo step of its own.
  const mergeKey = text ? `result ${name}` : undefined;
  editResults((results) => withResult(results, name, text), mergeKey);
}

function removeResult(name: string): void {
  editResults((results) => withResult(results, name, undefined));
}

function mainFlowVariables(): TypedOption[] {
  const workflow = currentWorkflow();
  const mainFlow: Flow = workflow;
  return variableOptions(workflow, mainFlow);
}

function ResultRow({ name, results }: { name: string; results: ResultTexts }): ReactNode {
  function refusalOf(wanted: string): string | undefined {
    const taken = Object.keys(results).map((other) => ({ name: other }));
    return nameRefusal(wanted, taken);
  }
  return (
    <li>
      <NameField
        label="Result name"
        value={name}
        refusal={refusalOf}
        onCommit={(wanted) => applyEdit((workflow) => renameResult(workflow, name, wanted))}
      />
      <Field label="Value">
        <VariableInput
          rows={1}
          placeholder="Type {{ to use a step’s result"
          value={results[name] ?? ''}
          variables={mainFlowVariables}
          onChange={(text) => setResult(name, text)}
        />
      </Field>
      <IconButton icon={Trash2} label={`Remove result ${name}`} onClick={() => removeResult(name)} />
    </li>
  );
}

export function Results({ results }: { results: ResultTexts }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const names = Object.keys(results);

  function add(): void {
    const claimName = nameClaimer(names);
    addAndSelect(
      () => setResult(claimName('result'), ''),
      () => list.current?.lastElementChild,
    );
  }

  return (
    <ListSection
      title="Results"
      description="What another workflow gets when it runs this one."
      addLabel="Add result"
      onAdd={add}
      rows={names.map((name, index) => <ResultRow key={index} name={name} results={results} />)}
      listRef={list}
      className={styles.results}
    />
  );
}
