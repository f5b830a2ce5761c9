import type { FlowId, Workflow } from '../../workflow/document.ts';
import { libraryReferenceOf, type NodeOf, titleOf } from '../../workflow/node.ts';
import { finding } from '../../workflow/problem.ts';
import { isBlank, recordOf } from '../../workflow/values.ts';
import { findVariables } from '../../workflow/variables.ts';
import { agentFrontmatter } from '../agents.ts';
import { forwardInstructionsBlocks, instructionBlocks } from '../instructions.ts';
import {
  countLines,
  linesTakenBy,
  type Printed,
  printMarkdown,
  type TextSpan,
  withDescriptionMarked,
} from '../markdown/print.ts';
import { authorPrompt, type Block, code, codeList, type Inline, ofStep, paragraph, text } from '../markdown/tree.ts';
import { type Plan, type PlannedStep, readableTitle } from '../plan.ts';
import { unlessDefault } from '../settings.ts';
import type { Target } from '../targets.ts';
import { placeholdersIn } from '../values.ts';
import { AGENT, say } from '../wording.ts';
import type { Renderer } from './renderer.ts';

const noAgents = finding('EXPORT_UNSUPPORTED.agents');

const GENERAL_AGENT = 'general-purpose';

const BUILT_IN_AGENTS = new Map([
  ['explore', 'Explore'],
  ['plan', 'Plan'],
]);

/** The name of an agent that Claude Code already has. */
function existingAgent(node: NodeOf<'subAgent'>): string | undefined {
  const { builtInType } = node.data;
  return builtInType ? (BUILT_IN_AGENTS.get(builtInType) ?? builtInType) : libraryReferenceOf(node)?.name;
}

/** Claude Code finds a plugin's agent only by its full name. */
const ownAgent = (name: string, { plugin }: Target): Inline => code(plugin ? `${plugin}:${name}` : name);

/** Tells the agent which values to give a sub-agent, which sees neither the conversation nor the skill's arguments. */
function valuesToPass(placeholders: string[]): Block[] {
  return placeholders.length > 0 ? [paragraph(...say(AGENT.values, codeList(placeholders)))] : [];
}

/** Completes the `lead` sentence, and follows it with the agent's role and task where it has them. */
function briefing(lead: Inline[], { role, task }: { role?: string; task: string }): Block[] {
  const roleBlocks = authorPrompt(role, ofStep('agentDefinition'));
  const taskBlocks = authorPrompt(task, ofStep('prompt'));
  if (roleBlocks.length === 0) {
    return [paragraph(...lead, taskBlocks.length > 0 ? AGENT.task : '.'), ...taskBlocks];
  }
  const ending = taskBlocks.length > 0 ? AGENT.roleAndTask : AGENT.role;
  return [paragraph(...lead, ending), ...roleBlocks, ...taskBlocks];
}

/** Prints a sub-agent's file: its frontmatter, the author's definition, and then the workflow's instructions. */
function printAgent(name: string, node: NodeOf<'subAgent'>, workflow: Workflow, flowId: FlowId): Printed {
  const { description, agentDefinition } = node.data;
  const body = agentDefinition?.replace(/\r\n?/g, '\n').trim() || AGENT.noRole;
  const frontmatter = agentFrontmatter(name, description.trim() ? description : titleOf(node), node.data);
  // Claude Code does not preprocess an agent's file, so the author's definition needs no escapes.
  const printed = printMarkdown(instructionBlocks(workflow), {
    preprocessed: false,
    frontmatter: `${frontmatter}\n\n${body}`,
  });
  const step = { nodeId: node.id, flowId };
  const definition: TextSpan = {
    ...step,
    field: ['data', 'agentDefinition'],
    form: 'verbatim',
    line: linesTakenBy(frontmatter),
    lines: countLines(body),
  };
  const texts = [definition, ...(printed.texts ?? [])];
  return withDescriptionMarked({ ...printed, texts }, { ...step, field: ['data', 'description'] });
}

/** Whether the step gives its agent no role and no settings, so that an agent file would say nothing. */
function hasOnlyTask({ data: { agentDefinition, tools, model, color, memory } }: NodeOf<'subAgent'>): boolean {
  // An empty `tools` is a setting too: it gives the agent no tools.
  if (tools !== undefined) return false;
  const ownModel = model === 'inherit' ? undefined : model;
  const settings = [ownModel, color, memory].map(unlessDefault);
  return [agentDefinition, ...settings].every(isBlank);
}

/** The step's description, unless it only repeats the title. */
function purposeOf(node: NodeOf<'subAgent'>): Inline[] {
  const { description } = node.data;
  if (!description.trim() || description === readableTitle(node)) return [];
  return say(AGENT.purpose, text(description, ofStep('description')));
}

/** The target has no agent files, so the step itself holds the agent's role. */
const inlineAgent: Renderer<'subAgent'> = (node, { workflow }) => {
  const { agentDefinition, prompt } = node.data;
  const existingName = libraryReferenceOf(node)?.name;
  const name = existingName ? say(AGENT.named, code(existingName)) : [AGENT.unnamed];
  const lead = [...name, ...purposeOf(node), AGENT.orYourself];
  const note = existingName ? [paragraph(AGENT.notIncluded)] : [];
  return {
    body: [...briefing(lead, { role: agentDefinition, task: prompt }), ...note, ...forwardInstructionsBlocks(workflow)],
    warnings: [existingName ? finding('EXPORT_UNSUPPORTED.existingAgent', { name: existingName }) : noAgents],
  };
};

/** The step runs an agent that Claude Code already has, or else the general one. */
const agentWithoutFile: Renderer<'subAgent'> = (node, { workflow }) => {
  const { agentDefinition, prompt, model, builtInType } = node.data;
  const existing = existingAgent(node);
  const lead = [...say(AGENT.named, code(existing ?? GENERAL_AGENT)), ...purposeOf(node)];
  // Only an existing agent can have a model here, because a new agent with a model gets its own file.
  if (existing && model && model !== 'inherit') lead.push(...say(AGENT.model, code(model)));
  // A built-in agent gets the step's role with its task. An agent from a file already has its own instructions.
  const role = builtInType ? agentDefinition : undefined;
  return { body: [...briefing(lead, { role, task: prompt }), ...forwardInstructionsBlocks(workflow)] };
};

const agentWithOwnFile: Renderer<'subAgent'> = (node, { workflow, target, agents, plan, step }) => {
  const name = agents.claimName(node.name, 'agent');
  // Unlike `node`, `step.node` still has its `literal:` marks, which tell plain braces from placeholders.
  const definition = String(recordOf(step.node.data).agentDefinition ?? '');
  const placeholders = placeholdersIn([definition, workflow.instructions ?? '']);
  const lead = say(AGENT.named, ownAgent(name, target));
  const body = [...briefing(lead, { task: node.data.prompt }), ...valuesToPass(placeholders)];
  const file = { path: `${target.agentsFolder}/${name}.md`, ...printAgent(name, node, workflow, plan.flowId) };
  return { body, passes: placeholders, files: [file] };
};

export const subAgent: Renderer<'subAgent'> = (node, context) => {
  if (!context.target.agentsFolder) return inlineAgent(node, context);
  if (existingAgent(node) || hasOnlyTask(node)) return agentWithoutFile(node, context);
  return agentWithOwnFile(node, context);
};

/** Whether a placeholder stands for the current item of this for-each, or for a part of that item. */
const isItemOf = (forEach: PlannedStep, placeholder: string): boolean =>
  findVariables(placeholder).some(
    ({ scope, name, field }) => scope === 'steps' && name === forEach.node.name && field?.split('.')[0] === 'item',
  );

/** A sub-agent does not see the conversation, so it must be told the item, unless a passed value already holds it. */
function itemReminder(plan: Plan, nodeId: string, placeholders: string[]): Block[] {
  // The steps are in running order, so the last for-each around the step is the innermost.
  const forEach = plan.steps.findLast(({ body }) => body?.has(nodeId));
  if (!forEach || placeholders.some((placeholder) => isItemOf(forEach, placeholder))) return [];
  return [paragraph(AGENT.item)];
}

/** Where a target without agent files has a sub-flow's steps: in a side file, or further down in the entry file. */
function placeOfFlow(name: string, { sideFiles }: Target): Inline[] {
  // The link needs the name twice: as its text, and as its address.
  return sideFiles ? say(AGENT.inFile, name, name) : say(AGENT.below, code(name));
}

export const subAgentFlow: Renderer<'subAgentFlow'> = (node, { workflow, target, agents, plan }) => {
  const { name, placeholders } = agents.flowFor(node);
  const { description } = node.data;
  const purpose = description?.trim() ? say(AGENT.flowPurpose, text(description, ofStep('description'))) : [];
  const whatToTellIt = [...valuesToPass(placeholders), ...itemReminder(plan, node.id, placeholders)];
  const failureRule = paragraph(AGENT.flowFails);
  if (target.agentsFolder) {
    const lead = paragraph(...say(AGENT.named, ownAgent(name, target)), '.', ...purpose);
    return { body: [lead, ...whatToTellIt, failureRule], passes: placeholders };
  }
  const lead = paragraph(...say(AGENT.follow, placeOfFlow(name, target)), ...purpose);
  // With no agent file to hold the workflow's instructions, they must be passed on too.
  const body = [lead, ...whatToTellIt, ...forwardInstructionsBlocks(workflow), failureRule];
  return { body, passes: placeholders, warnings: [noAgents] };
};
