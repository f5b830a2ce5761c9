import type { SubFlow, Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { nameClaimer } from '../workflow/names.ts';
import type { NodeOf } from '../workflow/node.ts';
import { agentPrefix, slugOf } from './file-names.ts';
import { type Plan, planFlow } from './plan.ts';
import { placeholdersIn, textsOfPlan } from './values.ts';

export interface DelegatedAgent {
  name: string;
  node: NodeOf<'subAgent'>;
}

export interface DelegatedFlow {
  name: string;
  node: NodeOf<'subAgentFlow'>;
  flow: SubFlow;
  plan: Plan;
  /** What the flow needs from its caller. */
  placeholders: string[];
}

/** The agents and sub-flows that an export defines. Rendering a step that runs one adds it here. */
export interface Delegates {
  agents: DelegatedAgent[];
  flows: ReadonlyMap<string, DelegatedFlow>;
  agentFor(node: NodeOf<'subAgent'>): string;
  flowFor(node: NodeOf<'subAgentFlow'>): DelegatedFlow;
}

export function createDelegates(workflow: Workflow): Delegates {
  const prefix = agentPrefix(workflow.name);
  const claim = nameClaimer();
  const nameFor = (name: string, fallback: string): string => claim(prefix + slugOf(name, fallback, 27));
  const subFlows = new Map(workflow.subAgentFlows?.map((flow) => [flow.id, flow]));
  const agents: DelegatedAgent[] = [];
  const flows = new Map<string, DelegatedFlow>();

  function delegateFlow(node: NodeOf<'subAgentFlow'>): DelegatedFlow {
    const flow = subFlows.get(node.data.subAgentFlowId);
    if (!flow) throw new UserError('failed', `The step "${node.name}" names no existing sub-flow. Choose one.`);
    const plan = planFlow(flow, flow.id);
    const placeholders = placeholdersIn(textsOfPlan(plan)).filter((name) => !name.startsWith('{{steps.'));
    return { name: nameFor(flow.name, 'flow'), node, flow, plan, placeholders };
  }

  return {
    agents,
    flows,
    agentFor(node) {
      const name = nameFor(node.name, 'agent');
      agents.push({ name, node });
      return name;
    },
    flowFor(node) {
      // Steps share an agent unless they set it up differently.
      const { subAgentFlowId, model, tools, color, memory } = node.data;
      const key = JSON.stringify([subAgentFlowId, model, tools, color, memory].map((option) => option ?? ''));
      const delegated = flows.get(key) ?? delegateFlow(node);
      flows.set(key, delegated);
      return delegated;
    },
  };
}
