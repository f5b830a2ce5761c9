import type { Connection, Flow } from '../workflow/document.ts';
import type { Branch } from '../workflow/kinds/branches.ts';
import { OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import {
  asksUser,
  choicesOf,
  isChoice,
  kindOf,
  portsOf,
  subjectOf,
  titleOf,
  type WorkflowNode,
} from '../workflow/node.ts';
import { groupBy } from '../workflow/values.ts';
import { type NodeFields, newWire, nodeFieldsMaker } from './new-parts.ts';
import { isInputOrOutputName, positionOf } from './port-names.ts';
import { type Fields, type Log, quoted, setAside } from './report.ts';

/** The position given to wires that name no answer. It sorts after every real position. */
const NO_ANSWER = Infinity;

/** The branch that replaces the answer at `index`. If the answer has no label, its wire or that wire's step names it. */
function branchForAnswer(
  question: WorkflowNode,
  index: number,
  wire: Connection | undefined,
  titles: Map<string, string>,
): Branch {
  if (index === NO_ANSWER) return { id: 'route-other', label: 'Otherwise', condition: '', isDefault: true };
  const id = `route-${index + 1}`;
  const answer = choicesOf(question)[index]?.label || wire?.condition;
  if (answer) {
    const { multiSelect }: Fields = question.data;
    return { id, label: answer, condition: `The answer ${multiSelect ? 'includes' : 'means'} "${answer}"` };
  }
  const target = titles.get(wire?.to ?? '') ?? id;
  return { id, label: target, condition: `The answer calls for the step "${target}"` };
}

/**
 * A question with multiple or suggested answers has one port, and several wires on one port run in parallel.
 * If its numbered wires lead to different steps, this adds a switch after it, so that they remain alternatives.
 * With `byOptionId`, a wire that names an option also counts as numbered.
 */
export function addAnswerSwitches(flow: Flow, log: Log, { byOptionId = false } = {}): void {
  const questions = flow.nodes.filter(isQuestionWithOnePort);
  if (questions.length === 0) return;
  const wiresBySource = groupBy(flow.connections, ({ from }) => from);
  const titles = new Map(flow.nodes.map((node) => [node.id, titleOf(node)]));
  const newNodeFields = nodeFieldsMaker(flow);
  const switches: WorkflowNode[] = [];
  for (const question of questions) {
    const byAnswer = groupByAnswer(question, wiresBySource.get(question.id) ?? [], byOptionId);
    if (!leadToDifferentSteps(byAnswer)) continue;
    const added = switchTakingWires(question, newNodeFields(`${question.name}-route`), byAnswer, titles);
    switches.push(added);
    flow.connections.push(newWire(question.id, OUTPUT_PORT, added.id));
    const message = `This kind of question has one output, yet its answers led to different steps. The new switch ${quoted(added.name)} chooses among them. Check its conditions.`;
    log.on(question).note('SWITCH_ADDED', message);
  }
  flow.nodes = [...flow.nodes, ...switches];
}

function isQuestionWithOnePort(node: WorkflowNode): boolean {
  return asksUser(node) && kindOf(node).choices !== undefined && !portsOf(node).every(isChoice);
}

/** A question's wires, by the position of the answer that each names. */
type WiresByAnswer = Map<number, Connection[]>;

/**
 * Groups a question's wires by the position of the answer that each one's port names. A port names it by number, as in
 * `branch-0`, or, with `byOptionId`, also by the option's id.
 */
function groupByAnswer(question: WorkflowNode, wires: Connection[], byOptionId: boolean): WiresByAnswer {
  const options = byOptionId ? choicesOf(question) : [];
  const positionsById = new Map(options.map(({ id }, index) => [id, index]));
  return groupBy(wires, ({ fromPort }) => positionOf(fromPort) ?? positionsById.get(fromPort) ?? NO_ANSWER);
}

function leadToDifferentSteps(byAnswer: WiresByAnswer): boolean {
  const targetsOf = (wires: Connection[]): string => JSON.stringify(wires.map(({ to }) => to).sort());
  return new Set(Array.from(byAnswer.values(), targetsOf)).size > 1;
}

/** Makes a switch with a branch for each answer, and moves that answer's wires to the branch. */
function switchTakingWires(
  question: WorkflowNode,
  { id, name, position }: NodeFields,
  byAnswer: WiresByAnswer,
  titles: Map<string, string>,
): WorkflowNode {
  const branches: Branch[] = [];
  for (const [index, wires] of [...byAnswer].sort(([a], [b]) => a - b)) {
    const branch = branchForAnswer(question, index, wires[0], titles);
    branches.push(branch);
    for (const wire of wires) {
      // This port name matched no answer. It is kept in `originalValues`, because the next lines overwrite it.
      if (index === NO_ANSWER && !isInputOrOutputName(wire.fromPort)) setAside(wire, 'fromPort', wire.fromPort);
      wire.from = id;
      wire.fromPort = branch.id;
    }
  }
  const evaluationTarget = `The user's answer to: ${subjectOf(question)}`;
  return { id, type: 'switch', name, position, data: { evaluationTarget, branches } };
}
