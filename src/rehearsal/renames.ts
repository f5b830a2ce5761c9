// Finds what was renamed between two versions of a workflow, and where a scenario uses the old names.

import type { Workflow } from '../workflow/document.ts';
import { type VariableRename, variableRenames } from '../workflow/identity.ts';
import { inCall } from '../workflow/names.ts';
import { asksUser, isChoice, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { groupBy, isRecord } from '../workflow/values.ts';
import { branchName, hookName } from './names.ts';
import type { KeyPath, Scenario, Visit } from './scenario.ts';

/** Maps each old name to its new name. */
type NameChanges = Map<string, string>;

interface RenamesInStep {
  id: string;
  /** The step's name before the change. */
  name: string;
  isQuestion: boolean;
  branches: NameChanges;
  fields: NameChanges;
}

export interface Renames {
  inputs: NameChanges;
  steps: NameChanges;
  hooks: NameChanges;
  inSteps: RenamesInStep[];
}

/** Both arguments map ids to names. */
function changesById(before: Map<string, string>, after: Map<string, string>): NameChanges {
  const changes: NameChanges = new Map();
  for (const [id, oldName] of before) {
    const newName = after.get(id);
    if (newName !== undefined && newName !== oldName) changes.set(oldName, newName);
  }
  return changes;
}

function changesOf(renames: VariableRename[] = []): NameChanges {
  return new Map(renames.map(({ from, to }) => [from, to]));
}

function branchNamesById(node: WorkflowNode): Map<string, string> {
  const branches = portsOf(node)
    .filter(isChoice)
    .map(({ id, label }) => ({ port: id, label }));
  return new Map(branches.map((branch) => [branch.port, branchName(branches, branch)]));
}

function stepNamesById({ nodes }: Workflow): Map<string, string> {
  return new Map(nodes.map(({ id, name }) => [id, name]));
}

function hookNamesById({ mcpHooks = [] }: Workflow): Map<string, string> {
  return new Map(mcpHooks.map((hook) => [hook.id, hookName(mcpHooks, hook)]));
}

/**
 * Returns undefined if nothing that a scenario can name was renamed. A version that was read from JSON does not show
 * which inputs and fields were renamed, so whoever made the edits has to supply `renamedVariables`.
 */
export function renamesBetween(
  before: Workflow,
  after: Workflow,
  renamedVariables = variableRenames(before, after),
): Renames | undefined {
  // A scenario does not name the workflow's own results.
  const inputsAndFields = renamedVariables.filter(({ isResult }) => !isResult);
  const inputRenames = inputsAndFields.filter(({ nodeId }) => nodeId === undefined);
  const renamesByNode = groupBy(inputsAndFields, ({ nodeId }) => nodeId);
  const newNodes = new Map(after.nodes.map((node) => [node.id, node]));
  const inSteps: RenamesInStep[] = [];
  for (const oldNode of before.nodes) {
    const { id, name } = oldNode;
    const newNode = newNodes.get(id);
    if (!newNode || newNode === oldNode) continue;
    const branches = changesById(branchNamesById(oldNode), branchNamesById(newNode));
    const fields = changesOf(renamesByNode.get(id));
    if (branches.size + fields.size > 0) inSteps.push({ id, name, isQuestion: asksUser(oldNode), branches, fields });
  }
  const inputs = changesOf(inputRenames);
  const steps = changesById(stepNamesById(before), stepNamesById(after));
  const hooks = changesById(hookNamesById(before), hookNamesById(after));
  const count = inputs.size + steps.size + hooks.size + inSteps.length;
  return count > 0 ? { inputs, steps, hooks, inSteps } : undefined;
}

/** One name to replace in a scenario. */
interface NameEdit {
  keyPath: KeyPath;
  /** True if the name is the last key of the path, and false if it is the value there. */
  isKey: boolean;
  newName: string;
}

/** The edits that rename the keys of `record`, which is the value at `keyPath`. */
function keyEdits(keyPath: KeyPath, record: unknown, changes: NameChanges): NameEdit[] {
  const keys = isRecord(record) ? Object.keys(record) : [];
  return keys.flatMap((key) => {
    const newName = changes.get(key);
    if (newName === undefined) return [];
    // If a leftover entry already has the new name, renaming would lose one of the two.
    if (keys.includes(newName) && !changes.has(newName)) return [];
    return [{ keyPath: [...keyPath, key], isKey: true, newName }];
  });
}

function valueEdits(keyPath: KeyPath, newName: string | undefined): NameEdit[] {
  return newName === undefined ? [] : [{ keyPath, isKey: false, newName }];
}

/** A scenario may write a branch's label in any letter case. */
function newBranchName(written: unknown, changes: NameChanges): string | undefined {
  if (written === undefined) return undefined;
  const name = String(written);
  if (changes.has(name)) return changes.get(name);
  const oldName = [...changes.keys()].find((key) => key.toLowerCase() === name.toLowerCase());
  return oldName === undefined ? undefined : changes.get(oldName);
}

function visitEdits(keyPath: KeyPath, { branch, output }: Visit, renames: RenamesInStep): NameEdit[] {
  const { branches, fields, isQuestion } = renames;
  const edits = [
    ...valueEdits([...keyPath, 'branch'], newBranchName(branch, branches)),
    ...keyEdits([...keyPath, 'output'], output, fields),
  ];
  // At a question, `output` may name the option too.
  if (isQuestion) edits.push(...valueEdits([...keyPath, 'output'], newBranchName(output, branches)));
  return edits;
}

/** A step or hook of a called workflow is named `CALL/NAME`. This returns the changes to those whose call was renamed. */
function changesFromRenamedCalls(names: string[], stepChanges: NameChanges): NameChanges {
  const changes: NameChanges = new Map();
  for (const name of names) {
    const [call = '', ...inner] = name.split('/');
    const newCall = stepChanges.get(call);
    if (inner.length > 0 && newCall !== undefined) changes.set(name, inCall(newCall, inner.join('/')));
  }
  return changes;
}

/** Lists every place at which a scenario uses a name that has changed. */
export function nameEditsFor({ inputs, steps = {}, hooks = {}, expect }: Scenario, renames: Renames): NameEdit[] {
  const visitsByName = new Map(Object.entries(steps));
  const editsInVisits = renames.inSteps.flatMap((inStep) => {
    const visits = visitsByName.get(inStep.name) ?? [];
    return visits.flatMap((visit, index) => visitEdits(['steps', inStep.name, index], visit, inStep));
  });
  const path = expect?.path ?? [];
  const stepNames = [...Object.keys(steps), ...path];
  const stepChanges = new Map([...renames.steps, ...changesFromRenamedCalls(stepNames, renames.steps)]);
  const hookChanges = new Map([...renames.hooks, ...changesFromRenamedCalls(Object.keys(hooks), renames.steps)]);
  return [
    ...keyEdits(['inputs'], inputs, renames.inputs),
    ...keyEdits(['steps'], steps, stepChanges),
    ...keyEdits(['hooks'], hooks, hookChanges),
    ...editsInVisits,
    ...path.flatMap((name, index) => valueEdits(['expect', 'path', index], stepChanges.get(name))),
  ];
}
