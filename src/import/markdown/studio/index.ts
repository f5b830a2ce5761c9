import { nameClaimer, toName } from '../../../workflow/names.ts';
import { groupBy } from '../../../workflow/values.ts';
import { assertNodeCount } from '../../refusal.ts';
import { type Fields, type Log, quoted } from '../../report.ts';
import { attachmentsOf } from '../attachments.ts';
import { type Markdown, sourceOf, startOf } from '../parse.ts';
import { asText, settingsOf, withoutUnset } from '../settings.ts';
import { readAgentFile, type Skill, wire } from '../skill.ts';
import { type Chart, parseChart } from './chart.ts';
import { Details, type Guide, parseGuide, withoutScaffolding } from './guide.ts';
import { decision, type NodeSource, type Step, stepOf } from './steps.ts';

interface StudioExport extends Guide {
  chart: Chart;
  /** The text above the chart. */
  preface: string;
}

/** Hand-written skills have charts too, so a Studio export must also have a legend or a section for a node. */
function parseExport(markdown: Markdown): StudioExport | undefined {
  const { text, blocks, bodyStart } = markdown;
  const fence = blocks.find((block) => block.type === 'code' && block.lang === 'mermaid');
  if (!fence || !/^.*\n\s*(?:flowchart|graph) /.test(sourceOf(markdown, fence))) return undefined;
  const from = text.indexOf('\n', startOf(fence)) + 1;
  const end = /^ *(?:```+|~~~+) *$|^(?=## )|$(?![\s\S])/m.exec(text.slice(from));
  const to = from + (end?.index ?? 0);
  const chart = parseChart(text.slice(from, to));
  const below = text.slice(to + (end?.[0].length ?? 0));
  const guide = parseGuide(below, (id) => chart.nodes.has(id));
  if (guide.details.size === 0 && !/Branch\/Switch: ?\.\.\.|AskUserQuestion: ?\.\.\./.test(below)) return undefined;
  return { ...guide, chart, preface: withoutScaffolding(text.slice(bodyStart, startOf(fence))) };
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
  const instructions: string[] = [];
  const files = new Map<string, Markdown | undefined>();
  const called = new Map<string, { file: Markdown; found: StudioExport }>();
  const agents: Agents = {
    agentFile(agent) {
      if (!files.has(agent)) files.set(agent, readAgentFile(skill, agent, log));
      return files.get(agent);
    },
    subFlowIn(file, id) {
      const found = called.get(id)?.found ?? parseExport(file);
      if (found) called.set(id, { file, found });
      return found && id;
    },
  };
  const title = `# ${name ?? skill.name}`;
  const flow = flowOf({ ...main, preface: main.preface === title ? '' : main.preface }, agents, instructions, log);
  const subAgentFlows: Fields[] = [];
  // Reading a sub-flow may add another to the map, and the loop then reaches it too.
  for (const [id, { file, found }] of called) {
    const subFlow = withoutUnset({
      id,
      name: id.slice(id.indexOf('_') + 1),
      description: asText(file.frontmatter.description),
    });
    subAgentFlows.push(Object.assign(subFlow, flowOf(found, agents, instructions, log.inFlow(subFlow))));
  }
  const attachments = skill.sideFiles.length > 0 ? attachmentsOf(skill, log) : [];
  if (/\$\d|\$\{CLAUDE_/.test(skill.text)) options.keepSubstitutions = true;
  return {
    name,
    description,
    instructions: instructions.join('\n\n') || undefined,
    attachments: attachments.length > 0 ? attachments : undefined,
    slashCommandOptions: Object.keys(options).length > 0 ? options : undefined,
    ...flow,
    subAgentFlows: subAgentFlows.length > 0 ? subAgentFlows : undefined,
  };
}

type Agents = Pick<NodeSource, 'agentFile' | 'subFlowIn'>;

function flowOf(
  { chart, details, preface, added }: StudioExport,
  agents: Agents,
  instructions: string[],
  log: Log,
): Fields {
  assertNodeCount(chart.nodes.size);
  function addInstruction(text: string, lead = ''): void {
    if (!text) return;
    instructions.push(lead + text);
    log.note('SECTION_PLACED', `The added text ${quoted(text)} went to the instructions.`);
  }
  addInstruction(preface);
  addInstruction(chart.unread.join('\n'));
  addInstruction(added);

  const claimName = nameClaimer();
  const claimId = nameClaimer([...chart.nodes.keys(), ...chart.groups.keys()]);
  const groups = new Set(Array.from(chart.nodes.values(), ({ group }) => group));
  const nodes: Fields[] = [...chart.groups].flatMap(([id, label]) =>
    groups.has(id) ? [{ id, type: 'group', name: claimName(toName(id, 'group')), data: { label } }] : [],
  );
  const connections: Fields[] = [];
  const edgesFrom = groupBy(chart.edges, ({ from }) => from);
  const entered = new Set(chart.edges.map(({ to }) => to));

  function add(node: Fields, source: NodeSource, { type, name = source.id, data, choices, textField }: Step): void {
    const { id, group, leaving } = source;
    Object.assign(node, withoutUnset({ id, type, name: claimName(toName(name, type)), parentId: group, data }));
    nodes.push(node);
    const { own, sections } = source.details.rest();
    if (own && textField) {
      data[textField] = data[textField] ? `${data[textField]}\n\n${own}` : own;
      source.log.note('SECTION_PLACED', `The added text ${quoted(own)} went to this step.`);
    } else {
      addInstruction(own, `About ${source.label.replaceAll('\n', ' ')}:\n\n`);
    }
    addInstruction(sections);
    if (choices || leaving.every(({ label }) => !label)) {
      const ports = new Map(choices?.toReversed().map((choice) => [choice.label, choice.id]));
      for (const { to, label } of leaving) connections.push(wire(id, to, ports.get(label)));
    } else if (leaving.length === 1) {
      for (const { to, label } of leaving) connections.push({ ...wire(id, to), condition: label });
    } else addSwitch(source);
  }

  /**
   * Adds a switch for labelled wires. They are meant as alternatives, but wires from one port would run in parallel.
   */
  function addSwitch(after: NodeSource): void {
    const node = {};
    const leaving = after.leaving.map((edge) => ({ ...edge, label: edge.label || 'default' }));
    const label = `Result of ${after.label}`;
    const source = { ...after, id: claimId(`${after.id}-route`), label, leaving, log: log.on(node) };
    connections.push(wire(after.id, source.id));
    add(node, source, decision(source));
    source.log.note('SWITCH_ADDED', 'It is new, and chooses among the labelled wires of the step before. Check it.');
  }

  for (const drawn of chart.nodes.values()) {
    const node = {};
    const source: NodeSource = {
      ...drawn,
      ...agents,
      details: details.get(drawn.id) ?? new Details('', []),
      leaving: edgesFrom.get(drawn.id) ?? [],
      isEntered: entered.has(drawn.id),
      log: log.on(node),
    };
    add(node, source, stepOf(source));
  }
  return { nodes, connections };
}
