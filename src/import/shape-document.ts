import { WorkflowSchema } from '../workflow/document.ts';
import { isRecord } from '../workflow/values.ts';
import { conform, recordsIn, type Shape, withKeyRenamed } from './conform.ts';
import { assertNodeCount } from './refusal.ts';
import { type Fields, type Log, quoted } from './report.ts';
import { shapeNode } from './shape-node.ts';

const { subAgentFlows: SUB_FLOWS, ...MAIN_FIELDS } = WorkflowSchema.properties;
const MAIN_FLOW: Shape = { ...WorkflowSchema, properties: MAIN_FIELDS };

/** React Flow's names, which agents and other tools write. */
const WIRE_KEYS = Object.entries({ source: 'from', target: 'to', sourceHandle: 'fromPort', targetHandle: 'toPort' });

/** The first pass: each part alone is brought into shape, in place. Gives the nodes that still need a position. */
export function shapeDocument(document: Fields, fileName: string | undefined, log: Log): Set<object> {
  conform(document, { properties: { subAgentFlows: { type: 'array', items: { required: ['nodes'] } } } }, log);
  const subFlows = recordsIn(document, 'subAgentFlows', log);
  assertNodeCount(
    [document, ...subFlows].reduce((sum, { nodes }) => sum + (Array.isArray(nodes) ? nodes.length : 0), 0),
  );
  const stem = fileName?.split(/[\\/]/).at(-1)?.split('.')[0];
  supply(document, 'name', stem || 'workflow', log);
  supply(document, 'id', typeof document.name === 'string' ? document.name : 'workflow', log);
  supply(document, 'version', '1.0.0', log);

  const unplaced = new Set<object>();
  const shapeFlow = (flow: Fields, shape: Shape, flowLog: Log): void => {
    adoptEdges(flow, flowLog);
    conform(flow, shape, flowLog);
    for (const node of recordsIn(flow, 'nodes', flowLog)) shapeNode(node, unplaced, flowLog.on(node));
  };
  shapeFlow(document, MAIN_FLOW, log);
  for (const flow of subFlows) shapeFlow(flow, SUB_FLOWS.items, log.inFlow(flow));
  if (log.older) adoptTopLevelHooks(document, log);
  return unplaced;
}

function supply(document: Fields, key: string, value: string, log: Log): void {
  if (document[key] != null && !(log.older && document[key] === '')) return;
  document[key] = value;
  log.note('FIELD_ADDED', `The workflow had no "${key}", which is now ${quoted(value)}.`);
}

function adoptEdges(flow: Fields, log: Log): void {
  const key = flow.connections == null && Array.isArray(flow.edges) ? 'edges' : 'connections';
  const wires = flow[key];
  const usesSource = (wire: unknown): wire is Fields => isRecord(wire) && 'source' in wire && !('from' in wire);
  if (!Array.isArray(wires) || (key === 'connections' && !wires.some(usesSource))) return;
  const rename = (wire: Fields, [from, to]: [string, string]): Fields =>
    to in wire ? wire : withKeyRenamed(wire, from, to);
  delete flow[key];
  flow.connections = wires.map((wire) => (usesSource(wire) ? WIRE_KEYS.reduce(rename, wire) : wire));
  log.note('EDGES_CONVERTED', 'Wires written as React Flow edges are now connections.');
}

/** Shell hooks belong in one place, where they are shown to the user and wait for trust. */
function adoptTopLevelHooks(document: Fields, log: Log): void {
  const { hooks, slashCommandOptions } = document;
  const options = isRecord(slashCommandOptions) ? slashCommandOptions : {};
  if (!isRecord(hooks) || Object.keys(hooks).length === 0 || options.hooks) return;
  document.slashCommandOptions = { ...options, hooks };
  delete document.hooks;
  log.note('HOOKS_MOVED', 'The shell hooks at the top level moved into "slashCommandOptions".');
}
