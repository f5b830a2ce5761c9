import type { DataOf } from '../workflow/kinds/index.ts';
import { callableName, toolsOf } from '../workflow/mcp/tools.ts';
import { titleOf } from '../workflow/node.ts';
import type { DelegatedAgent, DelegatedFlow } from './delegates.ts';
import { printFrontmatter } from './markdown/frontmatter.ts';
import { type Printed, printMarkdown } from './markdown/print.ts';
import type { Block } from './markdown/tree.ts';
import { splitRules } from './permissions.ts';
import { chosen } from './settings.ts';
import { AGENTS_FOLDER } from './targets.ts';

export interface ExportFile extends Printed {
  /** Relative to the project, with forward slashes. */
  path: string;
}

type AgentOptions = Pick<DataOf<'subAgent'>, 'model' | 'tools' | 'color' | 'memory'>;

function agentFrontmatter(name: string, description: string, options: AgentOptions, needed: string[] = []): string {
  const tools = splitRules(options.tools);
  return printFrontmatter({
    name,
    description,
    // No list means every tool; a list must also hold what the agent's own steps call.
    tools: tools.length > 0 ? [...new Set([...tools, ...needed])].join(', ') : undefined,
    model: chosen(options.model),
    color: chosen(options.color),
    memory: chosen(options.memory),
  });
}

/** The body is the agent's system prompt and is not preprocessed, so the author's definition goes in as typed. */
export function agentFile({ name, node }: DelegatedAgent): ExportFile {
  const { description, agentDefinition } = node.data;
  const frontmatter = agentFrontmatter(name, description.trim() ? description : titleOf(node), node.data);
  const body =
    agentDefinition?.replace(/\r\n?/g, '\n').trim() || 'Do the task that you are given, and report the result.';
  return { path: `${AGENTS_FOLDER}/${name}.md`, text: `${frontmatter}\n\n${body}\n`, steps: [] };
}

export function flowAgentFile({ name, node, flow, plan }: DelegatedFlow, blocks: Block[]): ExportFile {
  const description = flow.description?.trim() || node.data.description?.trim() || `Runs the ${flow.name} sub-flow.`;
  const needed = plan.steps.flatMap(({ node: step }) => {
    if (step.type !== 'mcp') return step.type === 'skill' ? ['Skill'] : [];
    return toolsOf(step.data).map((tool) => callableName(step.data.serverId, tool.name));
  });
  const frontmatter = agentFrontmatter(name, description, node.data, needed);
  return { path: `${AGENTS_FOLDER}/${name}.md`, ...printMarkdown(blocks, false, frontmatter) };
}
