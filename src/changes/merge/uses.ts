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

/** What the steps and hooks of a flow refer to. For the main flow, also what the instructions and results do. */
function referencesOf(workflow: Workflow, flow: Flow): Use[] {
  const idsByName = new Map(flow.nodes.map(({ id, name }) => [name, id]));
  const stepsIn = (texts: string[]): (string | undefined)[] =>
    texts.flatMap(findVariables).map(({ scope, name }) => (scope === 'steps' ? idsByName.get(name) : undefined));
  const hooks = flow === workflow ? (workflow.mcpHooks ?? []) : [];
  const { instructions = '', results = {} } = flow === workflow ? workflow : {};
  return [
    ...usesBy('instructions', stepsIn([instructions])),
    ...Object.entries(results).flatMap(([name, text]) => usesBy(`result ${name}`, stepsIn([text]))),
    ...flow.nodes.flatMap((node) => usesBy(node.id, [node.parentId, subFlowIdOf(node), ...stepsIn(textsOf(node))])),
    ...hooks.flatMap((hook) => usesBy(hook.id, [hook.when.nodeId, ...stepsIn(textsOfHook(hook))])),
  ];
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
