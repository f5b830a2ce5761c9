import type { Connection, Flow } from '../workflow/document.ts';
import { type Choice, INPUT_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { choicesOf, isDecision, isKnown, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { groupBy } from '../workflow/values.ts';
import { guessPorts } from './guess-ports.ts';
import { isPlain, positionOf } from './port-names.ts';
import { type Log, quoted, setAside } from './report.ts';

/** How to read a wire's `fromPort`. */
export interface PortReading {
  /** Whether to read names such as `branch-0` as positions, given the step's choice ids and its wires' ports. */
  byPosition(ids: Set<string>, ports: string[]): boolean;
  /** Whether a name that is none of the step's ports may be replaced by the likeliest one. */
  guessNames?: boolean;
}

/** A name such as `branch-0` is a position, unless one of the step's choices has an id of that form. */
const AS_WRITTEN: PortReading = {
  byPosition: (ids) => ![...ids].some((id) => positionOf(id) !== undefined),
};

/**
 * Makes every wire end at `input`, and start at `output` or at the id of a choice. A wire whose start fits no port is
 * kept, for the validator to report.
 */
export function repairPorts(flow: Flow, log: Log, reading = AS_WRITTEN): void {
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
      attachToChoices(flow, node, wires, log, reading);
      continue;
    }
    const misnamed = wires.filter(({ fromPort }) => fromPort !== OUTPUT_PORT && meansOutput(fromPort, node, reading));
    for (const wire of misnamed) renamePort(wire, 'fromPort', OUTPUT_PORT, respelled, log);
  }
  for (const _ of respelled) log.count('PORTS_RENAMED');
}

/** Whether `port` can only mean the ordinary output of a step that is no decision. */
function meansOutput(port: string, node: WorkflowNode | undefined, reading: PortReading): boolean {
  // A plain name, such as `out` or `default`, means the output however many ports the step has.
  if (isPlain(port)) return true;
  const hasOnePort = node !== undefined && isKnown(node) && portsOf(node).length === 1;
  if (!hasOnePort) return false;
  // The step has one port, so a name such as `branch-0` can mean no other. Any other name needs a guess.
  return positionOf(port) !== undefined || Boolean(reading.guessNames);
}

/** Sets one end of a wire to `port`. A mere change of spelling goes into `respelled`, and any other gets a note. */
function renamePort(
  wire: Connection,
  end: 'fromPort' | 'toPort',
  port: string,
  respelled: Set<Connection>,
  log: Log,
): void {
  if (isPlain(wire[end])) {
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

/** Attaches a decision's wires to its choices: by position or id where that is possible, and otherwise by a guess. */
function attachToChoices(flow: Flow, node: WorkflowNode, wires: Connection[], log: Log, reading: PortReading): void {
  const choices = choicesOf(node);
  const ids = new Set(choices.map(({ id }) => id));
  const ports = wires.map(({ fromPort }) => fromPort);
  const byPosition = reading.byPosition(ids, ports);
  const isNumbered = ({ fromPort }: Connection): boolean => byPosition && positionOf(fromPort) !== undefined;

  const unattached: Connection[] = [];
  for (const wire of wires) {
    const isAttached = isNumbered(wire) ? attachByPosition(wire, choices, log) : ids.has(wire.fromPort);
    if (!isAttached) unattached.push(wire);
  }
  if (unattached.length === 0) return;

  const nodeLog = log.on(node);
  const guessable = unattached.filter(({ fromPort }) => mayBeGuessed(fromPort, reading));
  const guessed = new Set(guessPorts(flow, node, wires, guessable, nodeLog));
  for (const wire of unattached.filter((one) => !guessed.has(one))) {
    if (isNumbered(wire)) detachNumbered(wire, nodeLog);
    // Without `guessNames`, only the validator reports an unknown name.
    else if (reading.guessNames) noteLooseWire(wire, nodeLog);
  }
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
function mayBeGuessed(port: string, { guessNames = false }: PortReading): boolean {
  if (positionOf(port) !== undefined) return false;
  return guessNames || port === '';
}
