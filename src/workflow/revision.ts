// A revision is a workflow apart from what no run can notice, so moving a card or adding a note does not make a new one.
import type { Flow, Workflow } from './document.ts';
import { isNote } from './node.ts';
import { canonicalJson } from './values.ts';

function withoutLayout<Part extends Flow>(flow: Part): object {
  const steps = flow.nodes.filter((node) => !isNote(node));
  return { ...flow, nodes: steps.map((node) => ({ ...node, position: undefined, style: undefined })) };
}

const IGNORED_FIELDS = ['schemaVersion', 'autoLayout', 'tracking', 'notSecrets', 'createdAt', 'updatedAt'];

/** Two workflows are the same revision if this text is the same. */
export function revisionText(workflow: Workflow): string {
  const fields = { ...withoutLayout(workflow), subAgentFlows: workflow.subAgentFlows?.map(withoutLayout) };
  const kept = Object.entries(fields).filter(([name]) => !IGNORED_FIELDS.includes(name));
  return canonicalJson(Object.fromEntries(kept));
}
