import { addStep } from '../../src/workflow/edits/add-step.ts';
import { tidy } from '../../src/workflow/edits/auto-layout.ts';
import { createNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { workflowOf } from '../support/workflows.ts';

export const STEPS = ['a', 'b', 'c', 'd', 'e', 'f'];

/** Six prompts in a row. */
export const CHAIN = tidy(
  workflowOf(['start', ...STEPS].map((from, index) => `${from}>${STEPS[index] ?? 'end'}`).join(' ')),
);

export const prompted = (workflow, id, prompt) => updateNodeData(workflow, id, { prompt });

export function inserted(workflow, after, name, prompt = `Do ${name}.`) {
  const node = { ...createNode('prompt', { x: 0, y: 0 }, { prompt }), name };
  return addStep(workflow, node, { wireId: workflow.connections.find(({ from }) => from === after).id });
}

export const hookOn = (nodeId, id = `on-${nodeId}`) => ({
  id,
  name: id,
  enabled: true,
  required: true,
  when: { event: 'afterStep', nodeId },
  action: { serverId: 'log', mode: 'detailed', toolName: 'echo', parameterValues: { message: id } },
});

export const hooked = (workflow, ...hooks) => ({ ...workflow, mcpHooks: [...(workflow.mcpHooks ?? []), ...hooks] });
