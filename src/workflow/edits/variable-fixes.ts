// The edits that a problem with a variable offers.
import type { Workflow } from '../document.ts';
import { mapHookText } from '../hooks.ts';
import { mapNodeText } from '../node.ts';
import { type Problem, paramsOf } from '../problem.ts';
import { type MapText, mapFields, mapKeeping } from '../values.ts';
import { asLiteral, findVariables, replaceVariables, type Variable, withPath } from '../variables.ts';
import { editFlow } from './flow.ts';

/** Changes the texts of the hook, result or step that a problem is on, or else the instructions. */
function mapTextAt(workflow: Workflow, { hookId, resultName, nodeId, flowId }: Problem, change: MapText): Workflow {
  if (hookId !== undefined) {
    const mcpHooks = workflow.mcpHooks?.map((hook) => (hook.id === hookId ? mapHookText(hook, change) : hook));
    return { ...workflow, mcpHooks };
  }
  if (resultName !== undefined) {
    return { ...workflow, results: mapFields(workflow.results ?? {}, [resultName], change) };
  }
  if (nodeId === undefined) return mapFields(workflow, ['instructions'], change);
  return editFlow(workflow, flowId, ({ nodes }) => ({
    nodes: mapKeeping(nodes, (node) => (node.id === nodeId ? mapNodeText(node, change) : node)),
  }));
}

const UNRESOLVED_CODES = ['VARIABLE_FREE', 'VARIABLE_UNKNOWN', 'VARIABLE_SYNTAX', 'HOOK_VARIABLE_UNAVAILABLE'] as const;

/** The `{{…}}`, as written, that a problem says has no meaning. Returns undefined for any other problem. */
const bracesOf = (problem: Problem): string | undefined =>
  UNRESOLVED_CODES.map((code) => paramsOf(problem, code)?.raw).find(Boolean);

export const canKeepAsText = (problem: Problem): boolean => bracesOf(problem) !== undefined;

/** Makes the braces that a problem is about plain text, in the place that has the problem. */
export function keepAsText(workflow: Workflow, problem: Problem): Workflow {
  const raw = bracesOf(problem);
  if (raw === undefined) return workflow;
  // If the braces are malformed, as in `{{inputs.city}`, they contain no variable, and `target` is undefined.
  const [target] = findVariables(raw);
  return mapTextAt(workflow, problem, (text) => (target ? escapeVariable(text, target.path) : escapeBroken(text, raw)));
}

function escapeVariable(text: string, path: string): string {
  return replaceVariables(text, (variable) => (variable.path === path ? asLiteral(variable.raw) : variable.raw));
}

/** Escapes a malformed variable such as `{{inputs.city}`, except where that text is the start of a complete one. */
function escapeBroken(text: string, broken: string): string {
  const completeVariables = findVariables(text).filter((variable) => variable.raw.startsWith(broken));
  return text.replaceAll(broken, (_, offset: number) => {
    const isComplete = completeVariables.some((variable) => text.startsWith(variable.raw, offset));
    return isComplete ? broken : asLiteral(broken);
  });
}

export const canMarkOptional = (problem: Problem): boolean => paramsOf(problem, 'VARIABLE_NOT_RUN')?.sometimes === true;

/** Marks a variable as optional, so that it is empty on the paths where its step did not run. */
export function markOptional(workflow: Workflow, problem: Problem): Workflow {
  const pathToMark = paramsOf(problem, 'VARIABLE_NOT_RUN')?.path;
  function rewrite({ path, type, raw }: Variable): string {
    return path === pathToMark ? withPath({ type, optional: true }, path) : raw;
  }
  return mapTextAt(workflow, problem, (text) => replaceVariables(text, rewrite));
}
