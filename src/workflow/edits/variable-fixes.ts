// The edits that a problem with a variable offers.
import type { Workflow } from '../document.ts';
import { mapHookText } from '../hooks.ts';
import { mapNodeText } from '../node.ts';
import { type Problem, paramsOf } from '../problem.ts';
import { type MapText, mapFields, mapKeeping } from '../values.ts';
import { asLiteral, findVariables, replaceVariables, withPath } from '../variables.ts';
import { editFlow } from './flow.ts';

/** Changes the texts of the hook or step that a problem is on, or else the instructions. */
function mapTextAt(workflow: Workflow, { hookId, nodeId, flowId }: Problem, change: MapText): Workflow {
  if (hookId !== undefined) {
    const mcpHooks = workflow.mcpHooks?.map((hook) => (hook.id === hookId ? mapHookText(hook, change) : hook));
    return { ...workflow, mcpHooks };
  }
  if (nodeId === undefined) return mapFields(workflow, ['instructions'], change);
  return editFlow(workflow, flowId, ({ nodes }) => ({
    nodes: mapKeeping(nodes, (node) => (node.id === nodeId ? mapNodeText(node, change) : node)),
  }));
}

const NOT_OURS = ['VARIABLE_FREE', 'VARIABLE_UNKNOWN', 'VARIABLE_SYNTAX', 'HOOK_VARIABLE_UNAVAILABLE'] as const;

const bracesOf = (problem: Problem): string | undefined =>
  NOT_OURS.map((code) => paramsOf(problem, code)?.raw).find(Boolean);

export const canKeepAsText = (problem: Problem): boolean => bracesOf(problem) !== undefined;

/** Makes the braces that a problem is about plain text, in the place that has the problem. */
export function keepAsText(workflow: Workflow, problem: Problem): Workflow {
  const raw = bracesOf(problem);
  if (raw === undefined) return workflow;
  const [meant] = findVariables(raw);
  return mapTextAt(workflow, problem, (text) => {
    if (meant) return replaceVariables(text, (one) => (one.path === meant.path ? asLiteral(one.raw) : one.raw));
    // `{{inputs.city}` is also how a whole variable starts.
    const wholes = findVariables(text).filter((one) => one.raw.startsWith(raw));
    return text.replaceAll(raw, (_, at: number) =>
      wholes.some((one) => text.startsWith(one.raw, at)) ? raw : asLiteral(raw),
    );
  });
}

export const canMarkOptional = (problem: Problem): boolean => paramsOf(problem, 'VARIABLE_NOT_RUN')?.sometimes === true;

/** Lets a result that only some paths have be empty on the others. */
export function markOptional(workflow: Workflow, problem: Problem): Workflow {
  const path = paramsOf(problem, 'VARIABLE_NOT_RUN')?.path;
  return mapTextAt(workflow, problem, (text) =>
    replaceVariables(text, (one) => (one.path === path ? withPath({ ...one, optional: true }, path) : one.raw)),
  );
}
