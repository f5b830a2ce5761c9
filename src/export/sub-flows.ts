import type { Workflow } from '../workflow/document.ts';
import { type Agents, agentFrontmatter, type CalledFlow } from './agents.ts';
import { instructionBlocks } from './instructions.ts';
import { type ExportFile, printMarkdown } from './markdown/print.ts';
import { type Block, code, heading, paragraph } from './markdown/tree.ts';
import { sideFile } from './outline.ts';
import { guideBlocks, type RenderedFlow, renderFlow, wholeSection } from './sections.ts';
import type { Target } from './targets.ts';
import { valueBlocks } from './values.ts';
import { HEADINGS, LAYOUT, say } from './wording.ts';

export interface SubFlows {
  flows: RenderedFlow[];
  files: ExportFile[];
  /** The sub-flows that go into the entry file. */
  inline: Block[];
}

/** A sub-flow is an agent, a side file or a part of the entry file, whichever the target has. */
export function renderSubFlows(workflow: Workflow, target: Target, agents: Agents, entryPath: string): SubFlows {
  const subFlows: SubFlows = { flows: [], files: [], inline: [] };
  // Rendering a sub-flow may add another to the map, and the loop then reaches it too.
  for (const called of agents.flows.values()) {
    const { name, plan } = called;
    const flow = renderFlow({ workflow, target, plan, agents, isTracked: false });
    subFlows.flows.push(flow);
    if (target.agentsFolder) {
      subFlows.files.push(agentFile(workflow, target, called, flow));
    } else if (target.sideFiles) {
      const blocks = [titleOf(called, 1), ...blocksWithoutAgent(workflow, target, flow)];
      subFlows.files.push(sideFile(entryPath, `${name}.md`, blocks));
    } else {
      subFlows.inline = subFlows.inline.concat(titleOf(called, 2), blocksWithoutAgent(workflow, target, flow));
    }
  }
  return subFlows;
}

const titleOf = ({ name }: CalledFlow, depth: number): Block => heading(depth, ...say(HEADINGS.subFlow, code(name)));

const stepBlocks = ({ plan, sections }: RenderedFlow): Block[] => [
  ...guideBlocks(plan),
  ...sections.flatMap(wholeSection),
];

/** The agent does not read the entry file, so its own file repeats the workflow's instructions. */
function agentFile(workflow: Workflow, target: Target, called: CalledFlow, flow: RenderedFlow): ExportFile {
  const { name, description, options, placeholders } = called;
  const blocks = [
    titleOf(called, 1),
    ...(placeholders.length > 0 ? [paragraph(LAYOUT.subFlowValues)] : []),
    ...stepBlocks(flow),
    ...instructionBlocks(workflow),
    ...valueBlocks(workflow, flow.plan, target),
  ];
  const neededTools = flow.sections.flatMap(({ tools = [] }) => tools);
  const frontmatter = agentFrontmatter(name, description, options, neededTools);
  return { path: `${target.agentsFolder}/${name}.md`, ...printMarkdown(blocks, { frontmatter }) };
}

/** A sub-flow's text below its title, for a target that has no agent files. */
function blocksWithoutAgent(workflow: Workflow, target: Target, flow: RenderedFlow): Block[] {
  return [paragraph(LAYOUT.subFlow), ...stepBlocks(flow), ...valueBlocks(workflow, flow.plan, target)];
}
