import type { Flow, Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import type { DataOf } from '../workflow/kinds/index.ts';
import { nameClaimer } from '../workflow/names.ts';
import type { NodeOf } from '../workflow/node.ts';
import { findVariables } from '../workflow/variables.ts';
import { agentPrefix } from './file-names.ts';
import { printFrontmatter } from './markdown/frontmatter.ts';
import { splitRules } from './permissions.ts';
import { type Plan, planFlow } from './plan.ts';
import { unlessDefault } from './settings.ts';
import { slugOf } from './slug.ts';
import { placeholdersIn, textsOfPlan } from './values.ts';
import { AGENT, words } from './wording.ts';

/** With the longest `agentPrefix`, this keeps an agent's whole name within the usual length of a slug. */
const MAX_NAME_AFTER_PREFIX = 27;

type AgentOptions = Pick<DataOf<'subAgent'>, 'model' | 'tools' | 'color' | 'memory'>;

export interface CalledFlow {
  name: string;
  description: string;
  options: AgentOptions;
  plan: Plan;
  /** What the flow needs from its caller. */
  placeholders: string[];
}

/** The agents and sub-flows that an export defines. Rendering a step that runs one adds it here. */
export interface Agents {
  flows: ReadonlyMap<string, CalledFlow>;
  /** A name that no other agent of the export has. */
  claimName(name: string, fallback: string): string;
  flowFor(node: NodeOf<'subAgentFlow'>): CalledFlow;
}

/** The placeholders whose values the caller must give to a sub-flow's agent. */
function placeholdersNeededBy(flow: Flow, plan: Plan, workflow: Workflow): string[] {
  const ownStepNames = new Set(flow.nodes.map((node) => node.name));
  const isOwnResult = (placeholder: string): boolean =>
    findVariables(placeholder).some((one) => one.scope === 'steps' && ownStepNames.has(one.name));
  const neededBySteps = placeholdersIn(textsOfPlan(plan)).filter((one) => !isOwnResult(one));
  // The agent's file repeats the workflow's instructions.
  const neededByInstructions = placeholdersIn([workflow.instructions ?? '']);
  return [...new Set([...neededBySteps, ...neededByInstructions])];
}

/** Starts an empty list of an export's agents. A sub-flow is planned and named when `flowFor` first meets it. */
export function createAgents(workflow: Workflow): Agents {
  const prefix = agentPrefix(workflow.name);
  const claim = nameClaimer();
  const claimName = (name: string, fallback: string): string =>
    claim(prefix + slugOf(name, fallback, MAX_NAME_AFTER_PREFIX));
  const subFlows = new Map(workflow.subAgentFlows?.map((flow) => [flow.id, flow]));
  const flows = new Map<string, CalledFlow>();

  function planCalledFlow({ name, data }: NodeOf<'subAgentFlow'>): CalledFlow {
    const flow = subFlows.get(data.subAgentFlowId);
    if (!flow) throw new UserError('failed', `The step "${name}" names no existing sub-flow. Choose one.`);
    const plan = planFlow(flow, flow.id);
    return {
      name: claimName(flow.name, 'flow'),
      description: flow.description?.trim() || data.description?.trim() || words(AGENT.flowDescription, flow.name),
      options: data,
      plan,
      placeholders: placeholdersNeededBy(flow, plan, workflow),
    };
  }

  function flowFor(node: NodeOf<'subAgentFlow'>): CalledFlow {
    // Steps share an agent unless they set it up differently. Unset and empty mean the same, except for `tools`, where
    // unset gives every tool and empty gives none.
    const { subAgentFlowId, model, tools, color, memory } = node.data;
    const key = JSON.stringify([subAgentFlowId, tools, model ?? '', color ?? '', memory ?? '']);
    const called = flows.get(key) ?? planCalledFlow(node);
    flows.set(key, called);
    return called;
  }

  return { flows, claimName, flowFor };
}

/**
 * The `tools` of an agent's frontmatter: those that the author chose, and those that its steps need. Undefined gives
 * the agent every tool, and an empty list gives it none.
 */
function toolList(chosen: string | undefined, needed: string[]): string | [] | undefined {
  if (chosen === undefined) return undefined;
  const tools = [...new Set([...splitRules(chosen), ...needed])];
  return tools.length > 0 ? tools.join(', ') : [];
}

export function agentFrontmatter(
  name: string,
  description: string,
  options: AgentOptions,
  needed: string[] = [],
): string {
  return printFrontmatter({
    name,
    description,
    tools: toolList(options.tools, needed),
    model: unlessDefault(options.model),
    color: unlessDefault(options.color),
    memory: unlessDefault(options.memory),
  });
}
