// Builds one flow from a Studio chart and the guide below it.
import { nameClaimer, toName } from '../../../workflow/names.ts';
import { groupBy, withoutUndefined } from '../../../workflow/values.ts';
import { wire } from '../../chain.ts';
import { assertNodeCount } from '../../refusal.ts';
import { type Fields, type Log, quoted } from '../../report.ts';
import type { Chart } from './chart.ts';
import { Details, type Guide } from './guide.ts';
import type { ChartStep, NodeSource } from './source.ts';
import { decisionStep, stepOf } from './steps.ts';

export interface StudioExport extends Guide {
  chart: Chart;
  /** The text above the chart. */
  preface: string;
}

export type AgentSource = Pick<NodeSource, 'agentFile' | 'addSubFlow'>;

/** Returns the flow's nodes and wires. Text that belongs to no step is added to `instructions`. */
export function readFlow(parsed: StudioExport, agents: AgentSource, instructions: string[], log: Log): Fields {
  const { chart, details, preface, added } = parsed;
  assertNodeCount(chart.nodes.size);
  const builder = new FlowBuilder(chart, instructions, log);
  for (const text of [preface, chart.unread.join('\n'), added]) builder.addInstruction(text);

  const groupsInUse = new Set(Array.from(chart.nodes.values(), ({ group }) => group));
  for (const [id, label] of chart.groups) {
    if (groupsInUse.has(id)) builder.addGroup(id, label);
  }

  const edgesFrom = groupBy(chart.edges, ({ from }) => from);
  const entered = new Set(chart.edges.map(({ to }) => to));
  for (const drawn of chart.nodes.values()) {
    const source = {
      ...drawn,
      ...agents,
      details: details.get(drawn.id) ?? new Details('', []),
      leaving: edgesFrom.get(drawn.id) ?? [],
      isEntered: entered.has(drawn.id),
    };
    builder.addStep(source, stepOf);
  }
  return { nodes: builder.nodes, connections: builder.connections };
}

class FlowBuilder {
  readonly nodes: Fields[] = [];
  readonly connections: Fields[] = [];
  private readonly claimName = nameClaimer();
  private readonly claimId: (wanted: string) => string;

  constructor(
    chart: Chart,
    private readonly instructions: string[],
    private readonly log: Log,
  ) {
    this.claimId = nameClaimer([...chart.nodes.keys(), ...chart.groups.keys()]);
  }

  addInstruction(text: string, lead = ''): void {
    if (!text) return;
    this.instructions.push(lead + text);
    this.log.note('SECTION_PLACED', `The added text ${quoted(text)} went to the instructions.`);
  }

  addGroup(id: string, label: string): void {
    this.nodes.push({ id, type: 'group', name: this.claimName(toName(id, 'group')), data: { label } });
  }

  /** Adds the step that `readStep` makes, with the wires that leave it. Returns its node. */
  addStep(drawn: Omit<NodeSource, 'log'>, readStep: (source: NodeSource) => ChartStep): Fields {
    // The node is empty at first, because the notes that are made while it is read must refer to it.
    const node: Fields = {};
    const source = { ...drawn, log: this.log.on(node) };
    const step = readStep(source);
    const { type, data } = step;
    const name = this.claimName(toName(step.name ?? source.id, type));
    Object.assign(node, withoutUndefined({ id: source.id, type, name, parentId: source.group, data }));
    this.nodes.push(node);
    this.placeAddedText(source, step);
    this.addWires(source, step);
    return node;
  }

  /**
   * Places what is left of a step's section. The text before any further heading goes to the step, if it has a field for
   * text, or else to the instructions. Further headings and their text always go to the instructions.
   */
  private placeAddedText({ details, label, log }: NodeSource, { data, textField }: ChartStep): void {
    const { own, sections } = details.takeRest();
    if (own && textField) {
      data[textField] = data[textField] ? `${data[textField]}\n\n${own}` : own;
      log.note('SECTION_PLACED', `The added text ${quoted(own)} went to this step.`);
    } else {
      this.addInstruction(own, `About ${label.replaceAll('\n', ' ')}:\n\n`);
    }
    this.addInstruction(sections);
  }

  /** Adds the wires that leave a step. If the step has choices, a wire's label says which one it belongs to. */
  private addWires(source: NodeSource, { choices }: ChartStep): void {
    const { id, leaving } = source;
    if (choices) {
      // The choices are reversed, so that the first of two with the same label wins.
      const ports = new Map(choices.toReversed().map((choice) => [choice.label, choice.id]));
      for (const { to, label } of leaving) this.connections.push(wire(id, to, ports.get(label)));
    } else if (leaving.every(({ label }) => !label)) {
      for (const { to } of leaving) this.connections.push(wire(id, to));
    } else if (leaving.length === 1) {
      // A single labelled wire is no choice, so its label is kept as the wire's condition.
      for (const { to, label } of leaving) this.connections.push({ ...wire(id, to), condition: label });
    } else {
      // Several wires with labels are alternatives, and this step has no choices with which to pick one.
      this.addSwitchAfter(source);
    }
  }

  /**
   * Adds a switch that takes over the labelled wires of the step `previous`. They are meant as alternatives, but from
   * that step's one port they would all run in parallel.
   */
  private addSwitchAfter(previous: NodeSource): void {
    const id = this.claimId(`${previous.id}-route`);
    const leaving = previous.leaving.map((edge) => ({ ...edge, label: edge.label || 'default' }));
    this.connections.push(wire(previous.id, id));
    const node = this.addStep({ ...previous, id, label: `Result of ${previous.label}`, leaving }, decisionStep);
    const message = 'It is new, and chooses among the labelled wires of the step before. Check it.';
    this.log.on(node).note('SWITCH_ADDED', message);
  }
}
