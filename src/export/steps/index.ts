import type { KindName } from '../../workflow/kinds/index.ts';
import type { NodeOf } from '../../workflow/node.ts';
import { authorPrompt, ofStep, paragraph } from '../markdown/tree.ts';
import { stepName } from '../plan.ts';
import { CALL, ROUTING, words } from '../wording.ts';
import { subAgent, subAgentFlow } from './agents.ts';
import { askUserQuestion, ifElse, switchStep } from './decisions.ts';
import { forEach } from './for-each.ts';
import { branchSession, codex, skill } from './hand-offs.ts';
import { mcp } from './mcp.ts';
import type { RenderedStep, Renderer, StepContext } from './renderer.ts';
import { shell } from './shell.ts';
import { workflowCall } from './workflow-call.ts';

const nothing = (): RenderedStep => ({ body: [] });

const end: Renderer<'end'> = ({ data }, { plan, step }) => {
  const isMainFlow = plan.flowId === undefined;
  if (data.outcome === 'failure') {
    const reason = authorPrompt(data.message, ofStep('message'));
    let stop = isMainFlow ? ROUTING.fails : ROUTING.subFlowFails;
    // In a called workflow, the run continues along the failure path of the call, if there is one.
    if (step.caughtBy) stop = words(CALL.failsAtEnd, stepName(plan, step.caughtBy.number));
    return { body: [paragraph(stop, reason.length > 0 ? ROUTING.failureReason : '.'), ...reason] };
  }
  const finish = isMainFlow ? ROUTING.finished : ROUTING.returns;
  return { body: [paragraph(finish, plan.hasParallelPaths ? ROUTING.whenAllEnded : '', '.')] };
};

const RENDERERS: { [Name in KindName]: Renderer<Name> } = {
  start: nothing,
  end,
  prompt: ({ data }) => ({ body: authorPrompt(data.prompt, ofStep('prompt')) }),
  mcp,
  shell,
  forEach,
  subAgent,
  skill,
  subAgentFlow,
  workflow: workflowCall,
  codex,
  ifElse,
  switch: switchStep,
  askUserQuestion,
  branchSession,
  group: nothing,
  note: nothing,
};

export function renderStep<Name extends KindName>(node: NodeOf<Name>, context: StepContext): RenderedStep {
  const render: Renderer<Name> = RENDERERS[node.type];
  return render(node, context);
}
