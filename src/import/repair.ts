import type { Flow, Workflow } from '../workflow/document.ts';
import { countNodes } from '../workflow/flows.ts';
import { withoutPosition } from '../workflow/placement.ts';
import { mapVariables } from '../workflow/references.ts';
import { addAnswerSwitches } from './answer-switches.ts';
import { makeIdsUnique, repairIdentity } from './identity.ts';
import { repairPorts } from './ports.ts';
import { placeNodes } from './positions.ts';
import { assertNodeCount } from './refusal.ts';
import { type Log, quoted } from './report.ts';

/**
 * Repairs the references between the parts of a workflow in place, and positions the `unplaced` nodes.
 * `repairLinks` repairs the ids, names and wires of one flow. The default is for Runsheet's own formats.
 */
export function repairWorkflow(
  workflow: Workflow,
  unplaced: Set<object>,
  log: Log,
  repairLinks = (flow: Flow, flowLog: Log): void => repairLinksInOwnFormat(workflow, flow, flowLog),
): void {
  function repairFlow(flow: Flow, flowLog: Log): void {
    const placedInFile = new Set(flow.nodes.filter((node) => !unplaced.has(node)));
    for (const node of flow.nodes) if (unplaced.has(node)) log.count('POSITIONS_ADDED');
    repairLinks(flow, flowLog);
    // Only the wires that a repair added still have no id.
    makeIdsUnique(flow.connections, ({ from, to }) => `wire-${from}-${to}`);
    if (workflow.autoLayout) {
      flow.nodes = flow.nodes.map(withoutPosition);
      return;
    }
    // These include the nodes that a repair added.
    const toPlace = flow.nodes.filter((node) => !placedInFile.has(node));
    if (toPlace.length > 0) placeNodes(flow, toPlace);
  }

  repairSubFlowAndHookIds(workflow, log);
  repairFlow(workflow, log);
  for (const flow of workflow.subAgentFlows ?? []) repairFlow(flow, log.inFlow(flow));
  assertNodeCount(countNodes(workflow));
}

function repairSubFlowAndHookIds({ subAgentFlows = [], mcpHooks = [] }: Workflow, log: Log): void {
  const noteId = ({ id, name }: { id: string; name: string }): void =>
    log.note('ID_CHANGED', `${quoted(name)} had no id of its own, and now has ${quoted(id)}.`);
  makeIdsUnique(subAgentFlows, ({ name }) => name || 'flow', noteId);
  makeIdsUnique(mcpHooks, () => 'hook', noteId);
}

/** The names in all `{{steps.NAME}}` of a workflow. */
function stepNamesReferredTo(workflow: Workflow): Set<string> {
  const names = new Set<string>();
  mapVariables(workflow, ({ scope, name, raw }) => {
    if (scope === 'steps') names.add(name);
    return raw;
  });
  return names;
}

function repairLinksInOwnFormat(workflow: Workflow, flow: Flow, log: Log): void {
  // Finding these names reads every text, so it waits until a duplicate name needs them.
  let referredTo: Set<string> | undefined;
  function isReferredTo(name: string): boolean {
    referredTo ??= stepNamesReferredTo(workflow);
    return referredTo.has(name);
  }
  repairIdentity(flow, log, { isReferredTo });
  addAnswerSwitches(flow, log);
  repairPorts(flow, log);
}
