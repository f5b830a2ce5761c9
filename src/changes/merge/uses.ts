import type { Connection, Flow, Workflow } from '../../workflow/document.ts';
import { allFlows } from '../../workflow/flows.ts';
import { textsOfHook } from '../../workflow/hooks.ts';
import { subFlowIdOf, textsOf } from '../../workflow/node.ts';
import { findVariables } from '../../workflow/variables.ts';

/** `used` is the id of a step, a group or a sub-flow, or a step's id and one of its ports. */
interface Use {
  user: string;
  used: string;
}

const usesBy = (user: string, used: (string | undefined)[]): Use[] =>
  used.flatMap((id) => (id === undefined ? [] : { user, used: id }));

/** What the steps of a flow refer to. The main flow also has the workflow's instructions, results and hooks. */
function referencesOf(workflow: Workflow, flow: Flow): Use[] {
  const idsByName = new Map(flow.nodes.map(({ id, name }) => [name, id]));
  function stepIdsIn(texts: string[]): (string | undefined)[] {
    const stepVariables = texts.flatMap(findVariables).filter(({ scope }) => scope === 'steps');
    return stepVariables.map(({ name }) => idsByName.get(name));
  }

  const bySteps = flow.nodes.flatMap((node) =>
    usesBy(node.id, [node.parentId, subFlowIdOf(node), ...stepIdsIn(textsOf(node))]),
  );
  const isMainFlow = flow === workflow;
  if (!isMainFlow) return bySteps;

  const { instructions = '', results = {}, mcpHooks = [] } = workflow;
  const byInstructions = usesBy('instructions', stepIdsIn([instructions]));
  const byResults = Object.entries(results).flatMap(([name, text]) => usesBy(`result ${name}`, stepIdsIn([text])));
  const byHooks = mcpHooks.flatMap((hook) => usesBy(hook.id, [hook.when.nodeId, ...stepIdsIn(textsOfHook(hook))]));
  return [...byInstructions, ...byResults, ...bySteps, ...byHooks];
}

/** A wire with another limit counts as a new one, since removing one of its steps can take that limit away. */
function usesByWire({ from, fromPort, to, maxIterations, whenExhausted, condition }: Connection): Use[] {
  const wire = JSON.stringify([from, fromPort, to, maxIterations, whenExhausted, condition]);
  return usesBy(wire, [from, `${from} ${fromPort}`, to]);
}

function usesIn(workflow: Workflow): Use[] {
  return allFlows(workflow).flatMap(({ flow }) => [
    ...referencesOf(workflow, flow),
    ...flow.connections.flatMap(usesByWire),
  ]);
}

/** The steps, ports, groups and sub-flows that a side has begun to rely on. Removing one of them is a conflict. */
export function newlyUsed(side: Workflow, base: Workflow | undefined): Set<string> {
  const keyOf = ({ user, used }: Use): string => JSON.stringify([user, used]);
  const old = new Set(base && usesIn(base).map(keyOf));
  const added = usesIn(side).filter((use) => !old.has(keyOf(use)));
  return new Set(added.map(({ used }) => used));
}
