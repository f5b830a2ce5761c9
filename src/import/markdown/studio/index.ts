import { unlessEmpty, withoutUndefined } from '../../../workflow/values.ts';
import type { Fields, Log } from '../../report.ts';
import { attachmentsOf } from '../attachments.ts';
import { type Markdown, sourceOf, startOf } from '../parse.ts';
import { settingAsText, settingsOf } from '../settings.ts';
import { readAgentFile, type Skill } from '../skill.ts';
import { parseChart } from './chart.ts';
import { type AgentSource, readFlow, type StudioExport } from './flow.ts';
import { parseGuide, withoutStandardText } from './guide.ts';

/** The closing fence, or else the place before the next heading. */
const CHART_END = /^ *(?:```+|~~~+) *$|^(?=## )/m;
const LEGEND_WORDS = /Branch\/Switch: ?\.\.\.|AskUserQuestion: ?\.\.\./;

/** Divides a text that begins inside the chart's fence. A chart with no end takes all of it. */
function splitAtChartEnd(text: string): { chartText: string; below: string } {
  const end = CHART_END.exec(text);
  if (!end) return { chartText: text, below: '' };
  return { chartText: text.slice(0, end.index), below: text.slice(end.index + end[0].length) };
}

/** Hand-written skills have charts too, so a Studio export must also have a legend or a section for a node. */
function parseExport(markdown: Markdown): StudioExport | undefined {
  const { text, blocks, bodyStart } = markdown;
  const fence = blocks.find((block) => block.type === 'code' && block.lang === 'mermaid');
  const isFlowchart = fence !== undefined && /^.*\n\s*(?:flowchart|graph) /.test(sourceOf(markdown, fence));
  if (!isFlowchart) return undefined;
  const lineAfterFence = text.indexOf('\n', startOf(fence)) + 1;
  const { chartText, below } = splitAtChartEnd(text.slice(lineAfterFence));
  const chart = parseChart(chartText);
  const guide = parseGuide(below, (id) => chart.nodes.has(id));
  if (guide.details.size === 0 && !LEGEND_WORDS.test(below)) return undefined;
  return { ...guide, chart, preface: withoutStandardText(text.slice(bodyStart, startOf(fence))) };
}

/** Reads the export of CC Workflow Studio: the chart gives the graph, and the sections give the steps. */
export function fromStudioExport(skill: Skill, log: Log): Fields | undefined {
  const main = parseExport(skill);
  if (!main) return undefined;
  log.note(
    'MARKDOWN_CONVERTED',
    "This is an export of CC Workflow Studio. Its chart gave the wires and its sections the steps. Runsheet's export replaces its guide to following the chart.",
  );
  log.note('NOT_IN_MARKDOWN', 'The export has no positions, so the steps were laid out automatically.');
  const { name, description, options } = settingsOf(skill.frontmatter);
  // A heading that only repeats the workflow's name is not worth keeping as instructions.
  const isOnlyTitle = main.preface === `# ${name ?? skill.name}`;
  const { flow, subFlows, instructions } = readFlows(skill, isOnlyTitle ? { ...main, preface: '' } : main, log);
  const attachments = attachmentsOf(skill, log);
  // Claude Code fills in `$1` and `${CLAUDE_…}`, so an export must not escape them.
  const usesSubstitutions = /\$\d|\$\{CLAUDE_/.test(skill.text);
  if (usesSubstitutions) options.keepSubstitutions = true;
  return {
    name,
    description,
    instructions: instructions.join('\n\n') || undefined,
    attachments: unlessEmpty(attachments),
    slashCommandOptions: unlessEmpty(options),
    ...flow,
    subAgentFlows: unlessEmpty(subFlows),
  };
}

/** Returns a function that gives an agent's file by the agent's name, and reads each file only once. */
function agentFileReader(skill: Skill, log: Log): AgentSource['agentFile'] {
  const files = new Map<string, Markdown | undefined>();
  return (agent) => {
    if (!files.has(agent)) files.set(agent, readAgentFile(skill, agent, log));
    return files.get(agent);
  };
}

/** Reads the main flow, and the sub-flows in the agent files that it refers to. */
function readFlows(
  skill: Skill,
  main: StudioExport,
  log: Log,
): { flow: Fields; subFlows: Fields[]; instructions: string[] } {
  const subFlowsById = new Map<string, { file: Markdown; parsed: StudioExport }>();
  const agents: AgentSource = {
    agentFile: agentFileReader(skill, log),
    // `readFlow` calls this for each sub-flow step. It returns false if the agent's file has no chart to read.
    addSubFlow(file, id) {
      if (subFlowsById.has(id)) return true;
      const parsed = parseExport(file);
      if (parsed) subFlowsById.set(id, { file, parsed });
      return parsed !== undefined;
    },
  };
  const instructions: string[] = [];
  const flow = readFlow(main, agents, instructions, log);
  const subFlows: Fields[] = [];
  // Reading a sub-flow may add another to the map, and the loop then reaches it too.
  for (const [id, { file, parsed }] of subFlowsById) {
    // The id is the file's name, which Studio writes as WORKFLOW_SUBFLOW. The part after the first `_` is the name.
    const name = id.slice(id.indexOf('_') + 1);
    const header = withoutUndefined({ id, name, description: settingAsText(file.frontmatter.description) });
    // The log keeps a reference to `header`, and later reads the sub-flow's id and name from it for its notes.
    subFlows.push(Object.assign(header, readFlow(parsed, agents, instructions, log.inFlow(header))));
  }
  return { flow, subFlows, instructions };
}
