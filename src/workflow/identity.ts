// Inputs and result fields have no ids in the file. While a workflow is being edited, they have one in memory.
import type { Workflow } from './document.ts';
import { newId } from './names.ts';
import { groupBy, patched, withKeysRenamed } from './values.ts';

/** JSON leaves out a symbol key, so the identity is never saved. */
const IDENTITY = Symbol('identity');

interface Named {
  name: string;
  [IDENTITY]?: string;
}

/** An item that was read from a file is known by the name that it had there. */
const identityOf = (item: Named): string => item[IDENTITY] ?? item.name;

const newIdentity = (): string => newId('new item');

export function withName<Item extends Named>(item: Item, name: string): Item {
  return { ...item, name, [IDENTITY]: identityOf(item) };
}

/** Marks an item as new, so that it is not taken for an earlier one that had its name. */
export function asNewItem<Item extends Named>(item: Item): Item {
  return { ...item, [IDENTITY]: newIdentity() };
}

/** A workflow's results are one object, so it holds the identities of them all, by their present names. */
type Results = Record<string, string> & { [IDENTITY]?: Map<string, string> };

function resultItems(results: Results = {}): Named[] {
  return Object.keys(results).map((name) => ({ name, [IDENTITY]: results[IDENTITY]?.get(name) }));
}

export function withResultRenamed(results: Results, from: string, to: string): Results {
  const identities = new Map(results[IDENTITY]);
  identities.set(to, identities.get(from) ?? from);
  return { ...withKeysRenamed(results, new Map([[from, to]])), [IDENTITY]: identities };
}

/** Sets a result's text, or without `text` removes the result. */
export function withResult(results: Results, name: string, text: string | undefined): Results {
  const identities = new Map(results[IDENTITY]);
  // A new result must not be taken for an earlier one that had its name.
  if (!Object.hasOwn(results, name)) identities.set(name, newIdentity());
  return { ...patched<Results>(results, { [name]: text }), [IDENTITY]: identities };
}

/** A rename of a step's result field or, without `nodeId`, of one of the workflow's inputs or results. */
export interface VariableRename {
  nodeId?: string;
  isResult?: boolean;
  from: string;
  to: string;
}

/** Finds the items that kept their identity but changed their name. `nodeId` is the step whose fields they are, if any. */
function renamesInList(before: Named[] = [], after: Named[] = [], nodeId?: string): VariableRename[] {
  if (before === after) return [];
  const afterByIdentity = groupBy(after, identityOf);
  const renames: VariableRename[] = [];
  for (const item of before) {
    const [match, secondMatch] = afterByIdentity.get(identityOf(item)) ?? [];
    // If two items have one identity, it is not known which of them the old one became.
    if (!match || secondMatch) continue;
    if (match.name !== item.name) renames.push({ nodeId, from: item.name, to: match.name });
  }
  return renames;
}

/** Lists the renames that edits made between two versions. It finds none in versions that were both read from JSON. */
export function variableRenames(before: Workflow, after: Workflow): VariableRename[] {
  const oldFields = new Map(before.nodes.map(({ id, outputs }) => [id, outputs]));
  const ofFields = after.nodes.flatMap(({ id, outputs }) => renamesInList(oldFields.get(id), outputs, id));
  const ofResults = renamesInList(resultItems(before.results), resultItems(after.results));
  return [
    ...renamesInList(before.inputs, after.inputs),
    ...ofResults.map((rename) => ({ ...rename, isResult: true })),
    ...ofFields,
  ];
}

/** Gives each item of `after` the identity of the item that it was in `before`. Any other item is marked as new. */
function withInheritedIdentities<Item extends Named>(
  before: Named[] = [],
  after: Item[],
  renames: VariableRename[],
): Item[] {
  const oldIdentities = new Map(before.map((item) => [item.name, identityOf(item)]));
  const identities = new Map(oldIdentities);
  // Two items may have swapped names, so all old names are removed before any new one is added.
  for (const { from } of renames) identities.delete(from);
  // If `before` lacks the old name, that name serves as the identity, as it does for an item read from a file.
  for (const { from, to } of renames) identities.set(to, oldIdentities.get(from) ?? from);
  return after.map((item) => {
    const identity = identities.get(item.name);
    return identity === undefined ? asNewItem(item) : { ...item, [IDENTITY]: identity };
  });
}

/** Does the same as `withInheritedIdentities`, for a workflow's results. */
function withInheritedResultIdentities(
  before: Results | undefined,
  after: Results,
  renames: VariableRename[],
): Results {
  const items = withInheritedIdentities(resultItems(before), resultItems(after), renames);
  const identities = new Map(items.map((item) => [item.name, identityOf(item)]));
  return { ...after, [IDENTITY]: identities };
}

/**
 * Inputs, results and result fields have ids only in memory. This copies them from `before` to `after`, which was just
 * read from a file, following `renames`. An undo back to `before` then shows as a rename and not as a removal.
 */
export function withIdentitiesOf(before: Workflow, after: Workflow, renames: VariableRename[]): Workflow {
  const oldFields = new Map(before.nodes.map(({ id, outputs }) => [id, outputs]));
  const renamesByNode = groupBy(renames, ({ nodeId }) => nodeId);
  const nodes = after.nodes.map((node) => {
    if (!node.outputs) return node;
    const fieldRenames = renamesByNode.get(node.id) ?? [];
    return { ...node, outputs: withInheritedIdentities(oldFields.get(node.id), node.outputs, fieldRenames) };
  });
  const workflow = { ...after, nodes };

  const workflowRenames = renames.filter(({ nodeId }) => nodeId === undefined);
  if (after.inputs) {
    const inputRenames = workflowRenames.filter(({ isResult }) => !isResult);
    workflow.inputs = withInheritedIdentities(before.inputs, after.inputs, inputRenames);
  }
  if (after.results) {
    const resultRenames = workflowRenames.filter(({ isResult }) => isResult);
    workflow.results = withInheritedResultIdentities(before.results, after.results, resultRenames);
  }
  return workflow;
}
