import { BUILT_IN_AGENTS, GENERAL_AGENT } from '../../../export/steps/agents.ts';
import { AGENT, FRAME, HEADINGS } from '../../../export/wording.ts';
import type { Fields } from '../../report.ts';
import { asText } from '../settings.ts';
import { readAgentFile } from '../skill.ts';
import type { Reading, StepReader } from './reading.ts';

const INSTRUCTIONS = `\n\n## ${HEADINGS.instructions}\n\n${FRAME.instructions}\n`;

export function agentOptionsIn({ model, tools, color, memory }: Fields): Fields {
  return { model: asText(model), tools: asText(tools), color: asText(color), memory: asText(memory) };
}

function definedAgent(name: string, { skill, log }: Reading): Fields | undefined {
  const file = readAgentFile(skill, name, log);
  if (!file) {
    log.note(
      'AGENT_FILE_MISSING',
      `The agent file ${name}.md was not found, so its step runs whichever agent has that name. Open the skill where its agents folder can be reached.`,
    );
    return undefined;
  }
  const definition = file.text.slice(file.bodyStart).split(INSTRUCTIONS, 1).join('').trim();
  return {
    description: asText(file.frontmatter.description) ?? '',
    agentDefinition: definition === AGENT.noRole ? '' : definition,
    ...agentOptionsIn(file.frontmatter),
  };
}

function existingAgent(name: string, isSetUp: boolean): Fields {
  const builtInType = [...BUILT_IN_AGENTS].find(([, known]) => known === name)?.[0];
  if (name === GENERAL_AGENT) return isSetUp ? { builtInType: name } : {};
  if (builtInType) return { builtInType };
  const [, pluginName, agentName = name] = /^(.+?):(.+)$/.exec(name) ?? [];
  return { commandFilePath: `.claude/agents/${agentName}.md`, agentName, pluginName };
}

export const agent: StepReader = (passage, _, reading) => {
  const { lead } = passage;
  const [place] = lead.take(AGENT.follow) ?? [];
  const flow = place?.takeWhole(AGENT.inFile)?.[0]?.text ?? place?.takeWhole(AGENT.below)?.[0]?.code;
  const name = flow ?? lead.take(AGENT.named)?.[0]?.code;
  if (name === undefined && !lead.take(AGENT.unnamed)) return undefined;
  for (const phrase of [AGENT.values, AGENT.item, AGENT.instructions]) passage.take(phrase);
  // In a plugin, its name stands before those of its own agents.
  const own = [name, name?.replace(/^[a-z0-9-]+:/, '')].find((one) => one?.startsWith(reading.prefix));

  if (flow ?? lead.take('.')) {
    const description = lead.take(AGENT.flowPurpose)?.[0]?.text;
    const called = (flow ?? own) ? reading.subFlow(flow ?? own ?? '', description) : undefined;
    if (called) return { type: 'subAgentFlow', data: { description, ...called } };
  }
  const hasRole = lead.takeLast(AGENT.roleAndTask) ?? lead.takeLast(AGENT.role);
  if (!lead.takeLast(AGENT.task)) lead.takeLast('.');
  const isWrittenOut = lead.takeLast(AGENT.orYourself);
  const model = lead.takeLast(AGENT.model)?.[0]?.code;
  const description = lead.takeWhole(AGENT.purpose)?.[0]?.text ?? '';
  const agentDefinition = (hasRole && passage.takeFence('text')) || '';
  const data = { description, agentDefinition, prompt: passage.takeFence('text') ?? '', model };
  const defined = own && !isWrittenOut && !description && !model ? definedAgent(own, reading) : undefined;
  if (own && defined)
    return { type: 'subAgent', data: { ...data, ...defined }, slug: own.slice(reading.prefix.length) };
  return { type: 'subAgent', data: { ...data, ...(name && existingAgent(name, Boolean(hasRole || model))) } };
};
