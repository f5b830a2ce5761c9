import type { FlowId, Workflow } from '../../workflow/document.ts';
import { libraryReferenceOf, type NodeOf, titleOf } from '../../workflow/node.ts';
import { finding } from '../../workflow/problem.ts';
import { isBlank, recordOf } from '../../workflow/values.ts';
import { agentFrontmatter } from '../agents.ts';
import { forwardInstructionsBlocks, instructionBlocks } from '../instructions.ts';
import { countLines, type Printed, printMarkdown, type TextSpan, withDescriptionOf } from '../markdown/print.ts';
import { authorPrompt, type Block, code, codeList, type Inline, ofStep, paragraph, text } from '../markdown/tree.ts';
import { readableTitle } from '../plan.ts';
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

/** An agent sees neither the conversation nor the skill's arguments. */
function valuesToPass(placeholders: string[]): Block[] {
  return placeholders.length > 0 ? [paragraph(...say(AGENT.values, codeList(placeholders)))] : [];
}

function briefing(lead: Inline[], role: string | undefined, task: string): Block[] {
  const [roleBlocks, taskBlocks] = [
    authorPrompt(role, ofStep('agentDefinition')),
    authorPrompt(task, ofStep('prompt')),
  ];
  if (roleBlocks.length === 0) {
    return [paragraph(...lead, taskBlocks.length > 0 ? AGENT.task : '.'), ...taskBlocks];
  }
  const parts = taskBlocks.length > 0 ? AGENT.roleAndTask : AGENT.role;
  return [paragraph(...lead, parts), ...roleBlocks, ...taskBlocks];
}

/** The body is the agent's system prompt and is not preprocessed, so the author's definition goes in as typed. */
function printAgent(name: string, node: NodeOf<'subAgent'>, workflow: Workflow, flowId: FlowId): Printed {
  const { description, agentDefinition } = node.data;
  const body = agentDefinition?.replace(/\r\n?/g, '\n').trim() || AGENT.noRole;
  const frontmatter = agentFrontmatter(name, description.trim() ? description : titleOf(node), node.data);
  const printed = printMarkdown(instructionBlocks(workflow), false, `${frontmatter}\n\n${body}`);
  const step = { nodeId: node.id, flowId };
  const definition: TextSpan = {
    ...step,
    field: ['data', 'agentDefinition'],
    form: 'verbatim',
    line: countLines(frontmatter) + 1,
    lines: countLines(body),
  };
  const texts = [definition, ...(printed.texts ?? [])];
  return withDescriptionOf({ ...printed, texts }, { ...step, field: ['data', 'description'] });
}

/** A file for such an agent would say nothing. */
function hasOnlyTask({ data: { agentDefinition, tools, model, color, memory } }: NodeOf<'subAgent'>): boolean {
  if (tools !== undefined) return false;
  return [
    agentDefinition,
    model === 'inherit' ? '' : unlessDefault(model),
    unlessDefault(color),
    unlessDefault(memory),
  ].every(isBlank);
}

export const subAgent: Renderer<'subAgent'> = (node, { workflow, target, agents, plan, step }) => {
  const { agentDefinition = '', prompt, model, builtInType, description } = node.data;
  const purpose =
    description.trim() && description !== readableTitle(node)
      ? say(AGENT.purpose, text(description, ofStep('description')))
      : [];
  const existing = existingAgent(node);
  if (!target.agentsFolder) {
    const missing = libraryReferenceOf(node)?.name;
    const name = missing ? say(AGENT.named, code(missing)) : [AGENT.unnamed];
    const lead = [...name, ...purpose, AGENT.orYourself];
    const note = missing ? [paragraph(AGENT.notIncluded)] : [];
    return {
      body: [...briefing(lead, agentDefinition, prompt), ...note, ...forwardInstructionsBlocks(workflow)],
      warnings: [missing ? finding('EXPORT_UNSUPPORTED.existingAgent', { name: missing }) : noAgents],
    };
  }
  if (existing || hasOnlyTask(node)) {
    const onModel = existing && model && model !== 'inherit' ? say(AGENT.model, code(model)) : [];
    const lead = [...say(AGENT.named, code(existing ?? GENERAL_AGENT)), ...purpose, ...onModel];
    return {
      body: [
        ...briefing(lead, builtInType ? agentDefinition : undefined, prompt),
        ...forwardInstructionsBlocks(workflow),
      ],
    };
  }
  const name = agents.claimName(node.name, 'agent');
  const passes = placeholdersIn([String(recordOf(step.node.data).agentDefinition ?? ''), workflow.instructions ?? '']);
  const body = [...briefing(say(AGENT.named, ownAgent(name, target)), undefined, prompt), ...valuesToPass(passes)];
  const file = { path: `${target.agentsFolder}/${name}.md`, ...printAgent(name, node, workflow, plan.flowId) };
  return { body, passes, files: [file] };
};

export const subAgentFlow: Renderer<'subAgentFlow'> = (node, { workflow, target, agents, plan }) => {
  const { name, placeholders: passes } = agents.flowFor(node);
  const needsItem = plan.steps.some(({ body }) => body?.has(node.id)) && !passes.some((one) => /\.item\b/.test(one));
  const item = needsItem ? [paragraph(AGENT.item)] : [];
  const purpose = node.data.description?.trim()
    ? say(AGENT.flowPurpose, text(node.data.description, ofStep('description')))
    : [];
  const failure = paragraph(AGENT.flowFails);
  if (target.agentsFolder) {
    const lead = paragraph(...say(AGENT.named, ownAgent(name, target)), '.', ...purpose);
    return { body: [lead, ...valuesToPass(passes), ...item, failure], passes };
  }
  const place = target.sideFiles ? say(AGENT.inFile, name, name) : say(AGENT.below, code(name));
  const body = [
    paragraph(...say(AGENT.follow, place), ...purpose),
    ...item,
    ...forwardInstructionsBlocks(workflow),
    failure,
  ];
  return { body, passes, warnings: [noAgents] };
};
