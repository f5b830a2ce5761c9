// `refersTo` says which step each name in a text meant when it was saved. A merge by line can change that.
import type { Flow, Workflow } from '../workflow/document.ts';
import { mapHookText } from '../workflow/hooks.ts';
import { nameClaimer } from '../workflow/names.ts';
import { loopOf, mapNodeText, type WorkflowNode } from '../workflow/node.ts';
import { type MapText, mapStrings, recordOf } from '../workflow/values.ts';
import { replaceVariables, stepPath, type Variable, withPath } from '../workflow/variables.ts';
import { type Log, quoted } from './report.ts';

/** The steps that a text can refer to. */
interface VisibleSteps {
  namesById: Map<unknown, string>;
  names: Set<string>;
}

function visibleSteps(nodes: WorkflowNode[]): VisibleSteps {
  const namesById = new Map<unknown, string>(nodes.map(({ id, name }) => [id, name]));
  return { namesById, names: new Set(namesById.values()) };
}

/** Returns the name that a text should now use, where `name` meant the step with this `id` when it was saved. */
function nameToUse(name: string, id: unknown, { namesById, names }: VisibleSteps): string {
  const presentName = namesById.get(id);
  if (presentName !== undefined) return presentName;
  if (!names.has(name)) return name;
  // The step was removed, and another step has taken its name. The text gets a name that no step has, so that
  // validation fails and the user decides what it should use.
  const claimUnusedName = nameClaimer(names);
  return claimUnusedName(`${name}-removed`);
}

/** Returns the text to write for a variable. `savedIds` gives the id of the step that each name meant when saved. */
function correctVariable(variable: Variable, savedIds: Map<string, unknown>, steps: VisibleSteps, log: Log): string {
  if (variable.scope !== 'steps' || !savedIds.has(variable.name)) return variable.raw;
  const id = savedIds.get(variable.name);
  const name = nameToUse(variable.name, id, steps);
  if (name === variable.name) return variable.raw;
  const cause = steps.namesById.has(id) ? 'has been renamed' : 'has been removed, and another step has its name';
  log.note(
    'REFERENCE_CHANGED',
    `A text used the step ${quoted(variable.name)}, which ${cause}. The text now names ${quoted(name)}.`,
  );
  return withPath(variable, stepPath(name, variable.field));
}

/**
 * Removes `refersTo` from a step, a hook or the workflow, and returns a function that corrects the step names in its
 * texts. Returns undefined if it has no `refersTo`.
 */
function takeRefersTo(owner: object, steps: VisibleSteps, log: Log): MapText | undefined {
  if (!('refersTo' in owner)) return undefined;
  const savedIds = new Map(Object.entries(recordOf(owner.refersTo)));
  delete owner.refersTo;
  return (text) => replaceVariables(text, (variable) => correctVariable(variable, savedIds, steps, log));
}

function correctNamesInFlow(flow: Flow, steps: VisibleSteps, log: Log): void {
  flow.nodes = flow.nodes.map((node) => {
    const correctNames = takeRefersTo(node, steps, log);
    return correctNames ? mapNodeText(node, correctNames, { includeUnused: true }) : node;
  });
}

/** Makes each `{{steps.NAME}}` name the step that it was written for, and removes every `refersTo`. */
export function followRecordedReferences(workflow: Workflow, log: Log): void {
  const mainSteps = visibleSteps(workflow.nodes);
  correctNamesInFlow(workflow, mainSteps, log);
  // A sub-flow can also use the item of a for-each in the main flow.
  const loops = workflow.nodes.filter(loopOf);
  for (const flow of workflow.subAgentFlows ?? []) {
    correctNamesInFlow(flow, visibleSteps([...loops, ...flow.nodes]), log);
  }
  if (workflow.mcpHooks) {
    workflow.mcpHooks = workflow.mcpHooks.map((hook) => {
      const correctNames = takeRefersTo(hook, mainSteps, log);
      return correctNames ? mapHookText(hook, correctNames, { includeUnused: true }) : hook;
    });
  }
  const correctNames = takeRefersTo(workflow, mainSteps, log);
  if (!correctNames) return;
  if (workflow.instructions) workflow.instructions = correctNames(workflow.instructions);
  if (workflow.results) workflow.results = mapStrings(workflow.results, correctNames);
}
