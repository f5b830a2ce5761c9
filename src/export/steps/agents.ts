import type { NodeOf } from '../../workflow/node.ts';
import { authorPrompt, type Block, code, codeList, type Inline, paragraph, text } from '../markdown/tree.ts';
import { readableTitle } from '../plan.ts';
import { placeholdersIn } from '../values.ts';
import type { Renderer } from './renderer.ts';

const BUILT_IN_AGENTS = new Map([
  ['explore', 'Explore'],
  ['plan', 'Plan'],
]);

/** The name of an agent that Claude Code already has. */
function existingAgent({ name, data }: NodeOf<'subAgent'>): string | undefined {
  if (data.builtInType) return BUILT_IN_AGENTS.get(data.builtInType) ?? data.builtInType;
  // Claude Code knows an agent by the name in its frontmatter, which older files did not store.
  const fromFile =
    data.commandFilePath && (data.agentName || data.commandFilePath.split(/[\\/]/).at(-1)?.replace(/\.md$/i, ''));
  return data.pluginName ? `${data.pluginName}:${fromFile || name}` : fromFile || undefined;
}

/** An agent sees neither the conversation nor the skill's arguments. */
function valuesToPass(placeholders: string[]): Block[] {
  return placeholders.length > 0 ? [paragraph('Tell it the value of ', ...codeList(placeholders), '.')] : [];
}

function briefing(lead: Inline[], role: string | undefined, task: string): Block[] {
  const [roleBlocks, taskBlocks] = [authorPrompt(role), authorPrompt(task)];
  if (roleBlocks.length === 0) {
    return [paragraph(...lead, taskBlocks.length > 0 ? ', with this task:' : '.'), ...taskBlocks];
  }
  const parts = taskBlocks.length > 0 ? ', with this role and task:' : ', with these instructions:';
  return [paragraph(...lead, parts), ...roleBlocks, ...taskBlocks];
}

export const subAgent: Renderer<'subAgent'> = (node, { target, delegates }) => {
  const { agentDefinition = '', prompt, model, builtInType, description } = node.data;
  const purpose = description.trim() && description !== readableTitle(node) ? [' ("', text(description), '")'] : [];
  const existing = existingAgent(node);
  if (!target.claudeCode) {
    const name = existing && !builtInType ? ['the sub-agent ', code(existing)] : ['a sub-agent'];
    return {
      body: briefing(
        ['Run ', ...name, ...purpose, ', or if you cannot, do the work yourself'],
        agentDefinition,
        prompt,
      ),
    };
  }
  if (existing) {
    const onModel = model && model !== 'inherit' ? [' on the model ', code(model)] : [];
    const lead = ['Run the sub-agent ', code(existing), ...purpose, ...onModel];
    return { body: briefing(lead, builtInType ? agentDefinition : undefined, prompt) };
  }
  const lead = ['Run the sub-agent ', code(delegates.agentFor(node))];
  return { body: [...briefing(lead, undefined, prompt), ...valuesToPass(placeholdersIn([agentDefinition]))] };
};

export const subAgentFlow: Renderer<'subAgentFlow'> = (node, { target, delegates }) => {
  const { name, placeholders } = delegates.flowFor(node);
  const purpose = node.data.description?.trim() ? [' Purpose: ', text(node.data.description)] : [];
  if (target.claudeCode) {
    return { body: [paragraph('Run the sub-agent ', code(name), '.', ...purpose), ...valuesToPass(placeholders)] };
  }
  const place = target.sideFiles ? [`in [${name}.md](${name}.md)`] : [code(name), ' below'];
  return {
    body: [paragraph('Follow the sub-flow ', ...place, ', in a sub-agent if you can, then return here.', ...purpose)],
  };
};
