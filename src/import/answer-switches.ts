import type { Connection, Flow } from '../workflow/document.ts';
import type { Branch } from '../workflow/kinds/branches.ts';
import { INPUT_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { nameClaimer } from '../workflow/names.ts';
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
import { isPlain, positionOf } from './ports.ts';
import { type Fields, type Log, quoted, setAside } from './report.ts';

export const newWire = (from: string, fromPort: string, to: string): Connection => ({
  id: '',
  from,
  to,
  fromPort,
  toPort: INPUT_PORT,
});

/**
 * Returns a function that makes the id, name and placeholder position of a new node. The id and the name are
 * equal.
 */
export function nodeFieldsMaker(flow: Flow): (wanted: string) => Pick<WorkflowNode, 'id' | 'name' | 'position'> {
  const ends = flow.connections.flatMap(({ from, to }) => [from, to]);
  const claim = nameClaimer([...flow.nodes.flatMap(({ id, name }) => [id, name]), ...ends]);
  return (wanted) => {
    const name = claim(wanted);
    return { id: name, name, position: { x: 0, y: 0 } };
  };
}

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
  const questions = flow.nodes.filter(
    (node) => asksUser(node) && kindOf(node).choices && !portsOf(node).every(isChoice),
  );
  if (questions.length === 0) return;
  const leaving = groupBy(flow.connections, ({ from }) => from);
  const titles = new Map(flow.nodes.map((node) => [node.id, titleOf(node)]));
  const newNodeFields = nodeFieldsMaker(flow);
  const switches = questions.flatMap((question) => {
    const options = choicesOf(question);
    const positions = new Map(byOptionId ? options.map(({ id }, index) => [id, index]) : []);
    const byAnswer = groupBy(
      leaving.get(question.id) ?? [],
      ({ fromPort }) => positionOf(fromPort) ?? positions.get(fromPort) ?? NO_ANSWER,
    );
    const destinations = [...byAnswer.values()].map((wires) => JSON.stringify(wires.map(({ to }) => to).sort()));
    const doAnswersLeadApart = new Set(destinations).size > 1;
    if (!doAnswersLeadApart) return [];

    const { id, name, position } = newNodeFields(`${question.name}-route`);
    const routes = [...byAnswer].sort(([a], [b]) => a - b);
    const branches = routes.map(([index, wires]): Branch => {
      const branch = branchForAnswer(question, index, wires[0], titles);
      for (const wire of wires) {
        if (index === NO_ANSWER && !isPlain(wire.fromPort)) setAside(wire, 'fromPort', wire.fromPort);
        wire.from = id;
        wire.fromPort = branch.id;
      }
      return branch;
    });
    flow.connections.push(newWire(question.id, OUTPUT_PORT, id));
    log
      .on(question)
      .note(
        'SWITCH_ADDED',
        `This kind of question has one output, yet its answers led to different steps. The new switch ${quoted(name)} chooses among them. Check its conditions.`,
      );
    const data = {
      evaluationTarget: `The user's answer to: ${subjectOf(question)}`,
      branches,
    };
    return [{ id, type: 'switch' as const, name, position, data }];
  });
  flow.nodes = [...flow.nodes, ...switches];
}
