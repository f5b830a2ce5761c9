import type { Connection, Flow } from '../workflow/document.ts';
import type { KindName } from '../workflow/kinds/index.ts';
import { type Choice, INPUT_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { choicesOf, isDecision, isKnown, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { groupBy } from '../workflow/values.ts';
import { keyword } from './conform.ts';
import { type Log, quoted, setAside } from './report.ts';

const PLAIN_SPELLINGS = new Set(['', 'in', 'out', 'default', INPUT_PORT, OUTPUT_PORT]);
/** Whether `port` is one of the spellings of a step's ordinary input or output. */
export const isPlain = (port: string): boolean => PLAIN_SPELLINGS.has(port) || PLAIN_SPELLINGS.has(keyword(port));

/** The position that a port such as `branch-0` names. */
export function positionOf(port: string): number | undefined {
  const digits = /^ ?branch[-_]?(\d{1,4}) ?$/i.exec(port)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** How to read a wire's `fromPort`. */
export interface PortReading {
  /** Whether to read names such as `branch-0` as positions, given the step's choice ids and its wires' ports. */
  byPosition(ids: Set<string>, ports: string[]): boolean;
  /** Whether a name that is none of the step's ports may be replaced by the likeliest one. */
  guessNames?: boolean;
}

const AS_WRITTEN: PortReading = {
  byPosition: (ids) => ![...ids].some((id) => positionOf(id) !== undefined),
};

/**
 * Moves every wire to `output` or to the id of a choice. A wire that fits no port stays, for the validator to
 * report.
 */
export function repairPorts(flow: Flow, log: Log, reading = AS_WRITTEN): void {
  const leaving = groupBy(flow.connections, ({ from }) => from);
  const nodes = new Map(flow.nodes.map((node) => [node.id, node]));
  const renamed = new Set<Connection>();
  for (const wire of flow.connections) {
    if (wire.toPort !== INPUT_PORT) renamePort(wire, 'toPort', INPUT_PORT, renamed, log);
  }
  for (const [id, wires] of leaving) {
    const node = nodes.get(id);
    if (node && isDecision(node)) {
      attachToChoices(flow, node, wires, log, reading);
      continue;
    }
    const misnamed = wires.filter(({ fromPort }) => fromPort !== OUTPUT_PORT && meansOutput(fromPort, node, reading));
    for (const wire of misnamed) renamePort(wire, 'fromPort', OUTPUT_PORT, renamed, log);
  }
  for (const _ of renamed) log.count('PORTS_RENAMED');
}

/** Whether `port` can only mean the ordinary output of a step that is no decision. */
function meansOutput(port: string, node: WorkflowNode | undefined, reading: PortReading): boolean {
  if (isPlain(port)) return true;
  const hasOnePort = node !== undefined && isKnown(node) && portsOf(node).length === 1;
  if (!hasOnePort) return false;
  return Boolean(reading.guessNames) || positionOf(port) !== undefined;
}

function renamePort(
  wire: Connection,
  end: 'fromPort' | 'toPort',
  port: string,
  renamed: Set<Connection>,
  log: Log,
): void {
  if (isPlain(wire[end])) renamed.add(wire);
  else {
    setAside(wire, end, wire[end]);
    log.note(
      'PORT_CHANGED',
      `The wire ${quoted(wire.id)} named the port ${quoted(wire[end])}, and now uses "${port}".`,
    );
  }
  wire[end] = port;
}

function attachToChoices(flow: Flow, node: WorkflowNode, wires: Connection[], log: Log, reading: PortReading): void {
  const choices = choicesOf(node);
  const ids = new Set(choices.map(({ id }) => id));
  const atPosition = ({ fromPort }: Connection): string | undefined => choices[positionOf(fromPort) ?? -1]?.id;
  const byPosition = reading.byPosition(
    ids,
    wires.map(({ fromPort }) => fromPort),
  );
  const unattached = wires.filter((wire) => {
    const id = byPosition ? atPosition(wire) : undefined;
    const isNumbered = byPosition && positionOf(wire.fromPort) !== undefined;
    if (id === undefined) return isNumbered || !ids.has(wire.fromPort);
    if (id !== wire.fromPort) log.count('PORTS_BOUND');
    wire.fromPort = id;
    return false;
  });
  if (unattached.length === 0) return;
  const nodeLog = log.on(node);
  const guessable = unattached.filter(
    ({ fromPort }) => positionOf(fromPort) === undefined && (reading.guessNames || !fromPort),
  );
  const attached = new Set(guessPorts(flow, node, wires, guessable, nodeLog));
  for (const wire of unattached.filter((candidate) => !attached.has(candidate))) {
    const isNumbered = byPosition && positionOf(wire.fromPort) !== undefined;
    if (!isNumbered && !reading.guessNames) continue;
    nodeLog.note(
      'WIRE_LEFT_LOOSE',
      `The wire to ${quoted(wire.to)} leaves by ${quoted(wire.fromPort)}, which is none of its choices. It is kept as a problem.`,
    );
    // A branch that is added later must not inherit the wire.
    if (isNumbered) wire.fromPort = `missing-${wire.fromPort}`;
  }
}

interface ChoiceHints {
  /** Other names for the choices, in order. */
  words?: string[];
  /** How many choices often have no wire. */
  usuallyUnwired?: number;
}

const CHOICE_HINTS: Partial<Record<KindName, ChoiceHints>> = {
  ifElse: { words: ['true', 'false'] },
  switch: { usuallyUnwired: 1 },
};

const hintsFor = (node: WorkflowNode): ChoiceHints => (isKnown(node) && CHOICE_HINTS[node.type]) || {};

/** The step's choices, by each word in lower case that may name one: its label, its condition or a hint. */
function choicesByWord(node: WorkflowNode): Map<string, Choice | undefined> {
  const choices = choicesOf(node);
  const { words = [] } = hintsFor(node);
  const byWord = new Map(words.map((word, index) => [word, choices[index]]));
  for (const choice of choices) {
    if (choice.condition) byWord.set(choice.condition.toLowerCase(), choice);
    byWord.set(choice.label.toLowerCase(), choice);
  }
  return byWord;
}

/**
 * Attaches the `loose` wires, which name none of the step's choices: first by their wording, then to the unwired
 * choices. `leaving` is every wire that leaves the step. Returns the wires that it attached.
 */
function guessPorts(
  flow: Flow,
  node: WorkflowNode,
  leaving: Connection[],
  loose: Connection[],
  log: Log,
): Connection[] {
  const attached: Connection[] = [];
  const attach = (wire: Connection, { id, label }: Choice): void => {
    if (!isPlain(wire.fromPort)) setAside(wire, 'fromPort', wire.fromPort);
    wire.fromPort = id;
    attached.push(wire);
    log.note(
      'PORT_GUESSED',
      `The wire to ${quoted(wire.to)} had no valid port and now follows ${quoted(label)}. Check it.`,
    );
  };
  const byWord = choicesByWord(node);
  const choiceNamed = (word?: string): Choice | undefined => (word ? byWord.get(word.toLowerCase()) : undefined);
  const unnamed: Connection[] = [];
  for (const wire of loose) {
    const choice = choiceNamed(wire.fromPort) ?? choiceNamed(wire.condition);
    if (choice) attach(wire, choice);
    else if (isPlain(wire.fromPort)) unnamed.push(wire);
  }

  const wiredPorts = new Set(leaving.map(({ fromPort }) => fromPort));
  const unwiredChoices = choicesOf(node).filter(({ id }) => !wiredPorts.has(id));
  const [only] = unnamed;
  if (only && unnamed.length === 1) {
    // One wire serves several answers, so each unwired answer gets a copy of it.
    while (unnamed.length < unwiredChoices.length) {
      const copy = { id: '', from: only.from, to: only.to, fromPort: '', toPort: INPUT_PORT };
      unnamed.push(copy);
      flow.connections.push(copy);
    }
  }

  // Wires are paired with choices in order, but only if their numbers agree.
  const spareChoices = unwiredChoices.length - unnamed.length;
  if (spareChoices === 0 || spareChoices === hintsFor(node).usuallyUnwired) {
    for (const [index, wire] of unnamed.entries()) attach(wire, unwiredChoices[index] as Choice);
  }
  return attached;
}
