import type { Connection, Flow } from '../workflow/document.ts';
import { type Choice, INPUT_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { choicesOf, isDecision, isKnown, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { groupBy } from '../workflow/values.ts';
import { guessPorts } from './guess-ports.ts';
import { isInputOrOutputName, positionOf } from './port-names.ts';
import { type Log, quoted, setAside } from './report.ts';

/** How to read a wire's `fromPort`. */
export interface PortNameRules {
  /** Whether to read names such as `branch-0` as positions, given the step's choice ids and its wires' ports. */
  areNamesPositions(ids: Set<string>, ports: string[]): boolean;
  /** Whether a name that is none of the step's ports may be replaced by the likeliest one. */
  guessesUnknownNames?: boolean;
}

/** A name such as `branch-0` is a position, unless one of the step's choices has an id of that form. */
const AS_WRITTEN: PortNameRules = {
  areNamesPositions: (ids) => ![...ids].some((id) => positionOf(id) !== undefined),
};

/**
 * Makes every wire end at `input`, and start at `output` or at the id of a choice. A wire whose start fits no port is
 * kept, for the validator to report.
 */
export function repairPorts(flow: Flow, log: Log, rules = AS_WRITTEN): void {
  const leaving = groupBy(flow.connections, ({ from }) => from);
  const nodes = new Map(flow.nodes.map((node) => [node.id, node]));
  // A wire counts once in the report, even if both of its ends had an older spelling.
  const respelled = new Set<Connection>();
  for (const wire of flow.connections) {
    if (wire.toPort !== INPUT_PORT) renamePort(wire, 'toPort', INPUT_PORT, respelled, log);
  }
  for (const [id, wires] of leaving) {
    const node = nodes.get(id);
    if (node && isDecision(node)) {
      attachToChoices(flow, node, wires, log, rules);
      continue;
    }
    const misnamed = wires.filter(({ fromPort }) => fromPort !== OUTPUT_PORT && meansOutput(fromPort, node, rules));
    for (const wire of misnamed) renamePort(wire, 'fromPort', OUTPUT_PORT, respelled, log);
  }
  for (const _ of respelled) log.count('PORTS_RENAMED');
}

/** Whether `port` can only mean the ordinary output of a step that is no decision. */
function meansOutput(port: string, node: WorkflowNode | undefined, rules: PortNameRules): boolean {
  // A name such as `out` or `default` means the output however many ports the step has.
  if (isInputOrOutputName(port)) return true;
  const hasOnePort = node !== undefined && isKnown(node) && portsOf(node).length === 1;
  if (!hasOnePort) return false;
  // The step has one port, so a name such as `branch-0` can mean no other. Any other name needs a guess.
  return positionOf(port) !== undefined || Boolean(rules.guessesUnknownNames);
}

/**
 * Sets one end of a wire to the ordinary input or output. If its old name meant that too, as `out` or `default` does,
 * the wire is only added to `respelled`. Any other name is kept in the wire's `originalValues`, and gets a note.
 */
function renamePort(
  wire: Connection,
  end: 'fromPort' | 'toPort',
  port: typeof INPUT_PORT | typeof OUTPUT_PORT,
  respelled: Set<Connection>,
  log: Log,
): void {
  if (isInputOrOutputName(wire[end])) {
    respelled.add(wire);
  } else {
    setAside(wire, end, wire[end]);
    log.note(
      'PORT_CHANGED',
      `The wire ${quoted(wire.id)} named the port ${quoted(wire[end])}, and now uses "${port}".`,
    );
  }
  wire[end] = port;
}

/** Attaches a decision's wires to its choices: by a position such as `branch-0`, by id, or else by a guess. */
function attachToChoices(flow: Flow, node: WorkflowNode, wires: Connection[], log: Log, rules: PortNameRules): void {
  const choices = choicesOf(node);
  const ids = new Set(choices.map(({ id }) => id));
  const ports = wires.map(({ fromPort }) => fromPort);
  const areNamesPositions = rules.areNamesPositions(ids, ports);
  const namesPosition = ({ fromPort }: Connection): boolean => areNamesPositions && positionOf(fromPort) !== undefined;

  const unattached: Connection[] = [];
  for (const wire of wires) {
    const isAttached = namesPosition(wire) ? attachByPosition(wire, choices, log) : ids.has(wire.fromPort);
    if (!isAttached) unattached.push(wire);
  }
  if (unattached.length === 0) return;

  const nodeLog = log.on(node);
  const stillUnattached = attachByGuessing(flow, node, { wires, unattached }, nodeLog, rules);
  for (const wire of stillUnattached) {
    if (namesPosition(wire)) detachNumbered(wire, nodeLog);
    // Without `guessesUnknownNames`, only the validator reports an unknown name.
    else if (rules.guessesUnknownNames) noteLooseWire(wire, nodeLog);
  }
}

/** Attaches unattached wires to their likeliest choices, where the rules allow that, and returns the rest. */
function attachByGuessing(
  flow: Flow,
  node: WorkflowNode,
  { wires, unattached }: { wires: Connection[]; unattached: Connection[] },
  log: Log,
  rules: PortNameRules,
): Connection[] {
  const guessable = unattached.filter(({ fromPort }) => mayBeGuessed(fromPort, rules));
  const guessed = new Set(guessPorts(flow, node, wires, guessable, log));
  return unattached.filter((wire) => !guessed.has(wire));
}

/** Renames the port, or a wire left on `branch-2` would attach itself to a third branch that is added later. */
function detachNumbered(wire: Connection, log: Log): void {
  noteLooseWire(wire, log);
  wire.fromPort = `missing-${wire.fromPort}`;
}

/** Moves a wire from a port such as `branch-0` to that choice's id. Returns false if there is no such choice. */
function attachByPosition(wire: Connection, choices: Choice[], log: Log): boolean {
  const position = positionOf(wire.fromPort);
  const choice = position === undefined ? undefined : choices[position];
  if (!choice) return false;
  // The choice's id may itself be `branch-0`, and then there is no repair to report.
  if (choice.id !== wire.fromPort) log.count('PORTS_BOUND');
  wire.fromPort = choice.id;
  return true;
}

function noteLooseWire({ to, fromPort }: Connection, log: Log): void {
  log.note(
    'WIRE_LEFT_LOOSE',
    `The wire to ${quoted(to)} leaves by ${quoted(fromPort)}, which is none of its choices. It is kept as a problem.`,
  );
}

/** A port such as `branch-5` names one exact position, so no other choice is guessed for it. */
function mayBeGuessed(port: string, { guessesUnknownNames = false }: PortNameRules): boolean {
  if (positionOf(port) !== undefined) return false;
  return guessesUnknownNames || port === '';
}
