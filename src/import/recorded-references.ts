// `refersTo` says which step each name in a text meant when it was saved. A merge by line can change that.
import type { Flow, Workflow } from '../workflow/document.ts';
import { mapHookText } from '../workflow/hooks.ts';
import { nameClaimer } from '../workflow/names.ts';
import { loopOf, mapNodeText, type WorkflowNode } from '../workflow/node.ts';
import { type MapText, mapStrings, recordOf } from '../workflow/values.ts';
import { replaceVariables, stepPath, type Variable, withPath } from '../workflow/variables.ts';
import { type Log, quoted } from './report.ts';

/**
 * Removes the `refersTo` record of a step, a hook or the workflow, and returns a function that corrects its texts.
 * Returns undefined if it has no record.
 */
type TakeRecord = (holder: object) => MapText | undefined;

function recordTaker(steps: WorkflowNode[], log: Log): TakeRecord {
  const namesById = new Map<unknown, string>(steps.map(({ id, name }) => [id, name]));
  const names = new Set(namesById.values());

  /** Returns the name that a text should now use, where `name` meant the step with this `id` when it was saved. */
  function correctName(name: string, id: unknown): string {
    const presentName = namesById.get(id);
    if (presentName !== undefined) return presentName;
    if (!names.has(name)) return name;
    // The step was removed, and another step has taken its name. The text gets a name that no step has, so that
    // validation fails and the user decides what it should use.
    const claimUnusedName = nameClaimer(names);
    return claimUnusedName(`${name}-removed`);
  }

  /** Returns the text to write for a variable. `ids` gives the id of the step that each name meant. */
  function correctVariable(variable: Variable, ids: Map<string, unknown>): string {
    if (variable.scope !== 'steps' || !ids.has(variable.name)) return variable.raw;
    const id = ids.get(variable.name);
    const name = correctName(variable.name, id);
    if (name === variable.name) return variable.raw;
    const cause = namesById.has(id) ? 'has been renamed' : 'has been removed, and another step has its name';
    log.note(
      'REFERENCE_CHANGED',
      `A text used the step ${quoted(variable.name)}, which ${cause}. The text now names ${quoted(name)}.`,
    );
    return withPath(variable, stepPath(name, variable.field));
  }

  return (holder) => {
    if (!('refersTo' in holder)) return undefined;
    const ids = new Map(Object.entries(recordOf(holder.refersTo)));
    delete holder.refersTo;
    return (text) => replaceVariables(text, (variable) => correctVariable(variable, ids));
  };
}

function correctSteps(flow: Flow, takeRecord: TakeRecord): void {
  flow.nodes = flow.nodes.map((node) => {
    const correct = takeRecord(node);
    return correct ? mapNodeText(node, correct, { includeUnused: true }) : node;
  });
}

/** Makes each recorded reference name the step that it was written for, and removes the records. */
export function followRecordedReferences(workflow: Workflow, log: Log): void {
  const takeRecord = recordTaker(workflow.nodes, log);
  correctSteps(workflow, takeRecord);
  // A sub-flow can also use the item of a for-each in the main flow.
  const loops = workflow.nodes.filter(loopOf);
  for (const flow of workflow.subAgentFlows ?? []) correctSteps(flow, recordTaker([...loops, ...flow.nodes], log));
  if (workflow.mcpHooks) {
    workflow.mcpHooks = workflow.mcpHooks.map((hook) => {
      const correct = takeRecord(hook);
      return correct ? mapHookText(hook, correct, { includeUnused: true }) : hook;
    });
  }
  const correct = takeRecord(workflow);
  if (correct && workflow.instructions) workflow.instructions = correct(workflow.instructions);
  if (correct && workflow.results) workflow.results = mapStrings(workflow.results, correct);
}
