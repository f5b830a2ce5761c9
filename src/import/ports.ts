import type { Connection, Flow } from '../workflow/document.ts';
import type { KindName } from '../workflow/kinds/index.ts';
import { type Choice, INPUT_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { choicesOf, isDecision, isKnown, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { groupBy } from '../workflow/values.ts';
import { keyword } from './conform.ts';
import { type Log, quoted, setAside } from './report.ts';

const PLAIN_SPELLINGS = new Set(['', 'in', 'out', 'default', INPUT_PORT, OUTPUT_PORT]);
export const isPlain = (port: string): boolean => PLAIN_SPELLINGS.has(port) || PLAIN_SPELLINGS.has(keyword(port));

/** The position that a port such as `branch-0` names. */
export function positionOf(port: string): number | undefined {
  const digits = /^ ?branch[-_]?(\d{1,4}) ?$/i.exec(port)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** How to read a wire's `fromPort`. */
export interface PortReading {
  /** Whether names such as `branch-0` are positions, on a step with these choices and wires. Ids can look like them. */
  byPosition(ids: Set<string>, ports: string[]): boolean;
  /** Whether a name that is none of the step's ports may be replaced by the likeliest one. */
  guessNames?: boolean;
}

const AS_WRITTEN: PortReading = {
  byPosition: (ids) => ![...ids].some((id) => positionOf(id) !== undefined),
};

/** Puts every wire on `output` or on the id of a choice. One that fits no port stays, and the validator names it. */
export function repairPorts(flow: Flow, log: Log, reading = AS_WRITTEN): void {
  const leaving = groupBy(flow.connections, ({ from }) => from);
  const nodes = new Map(flow.nodes.map((node) => [node.id, node]));
  const respelled = new Set<Connection>();
  for (const wire of flow.connections) {
    if (wire.toPort !== INPUT_PORT) respell(wire, 'toPort', INPUT_PORT, respelled, log);
  }
  for (const [id, wires] of leaving) {
    const node = nodes.get(id);
    const ports = node ? portsOf(node) : [];
    if (node && isDecision(node)) {
      bindToChoices(flow, node, wires, log, reading);
      continue;
    }
    for (const wire of wires) {
      if (wire.fromPort === OUTPUT_PORT) continue;
      const hasOnePort = node !== undefined && isKnown(node) && ports.length === 1;
      const isOlderPort = hasOnePort && (reading.guessNames || positionOf(wire.fromPort) !== undefined);
      if (isOlderPort || isPlain(wire.fromPort)) respell(wire, 'fromPort', OUTPUT_PORT, respelled, log);
    }
  }
  for (const _ of respelled) log.count('PORTS_RENAMED');
}

function respell(wire: Connection, end: 'fromPort' | 'toPort', port: string, done: Set<Connection>, log: Log): void {
  if (isPlain(wire[end])) done.add(wire);
  else {
    setAside(wire, end, wire[end]);
    log.note(
      'PORT_CHANGED',
      `The wire ${quoted(wire.id)} named the port ${quoted(wire[end])}, and now uses "${port}".`,
    );
  }
  wire[end] = port;
}

function bindToChoices(flow: Flow, node: WorkflowNode, wires: Connection[], log: Log, reading: PortReading): void {
  const choices = choicesOf(node);
  const ids = new Set(choices.map(({ id }) => id));
  const atPosition = ({ fromPort }: Connection): string | undefined => choices[positionOf(fromPort) ?? -1]?.id;
  const byPosition = reading.byPosition(
    ids,
    wires.map(({ fromPort }) => fromPort),
  );
  const unbound = wires.filter((wire) => {
    const id = byPosition ? atPosition(wire) : undefined;
    const isNumbered = byPosition && positionOf(wire.fromPort) !== undefined;
    if (id === undefined) return isNumbered || !ids.has(wire.fromPort);
    if (id !== wire.fromPort) log.count('PORTS_BOUND');
    wire.fromPort = id;
    return false;
  });
  if (unbound.length === 0) return;
  const nodeLog = log.on(node);
  const guessable = unbound.filter(
    ({ fromPort }) => positionOf(fromPort) === undefined && (reading.guessNames || !fromPort),
  );
  const bound = new Set(guessPorts(flow, node, wires, guessable, nodeLog));
  for (const wire of unbound.filter((candidate) => !bound.has(candidate))) {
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

/** `words` name a kind's choices, in their order. `spare` is how many of them are often left unwired. */
const CHOICE_HINTS: Partial<Record<KindName, { words?: string[]; spare?: number }>> = {
  ifElse: { words: ['true', 'false'] },
  switch: { spare: 1 },
};

/** Wires that name no choice by id or position: by their wording, else by what is still unwired. Gives those it bound. */
function guessPorts(flow: Flow, node: WorkflowNode, all: Connection[], wires: Connection[], log: Log): Connection[] {
  const choices = choicesOf(node);
  const { words = [], spare = 0 } = (isKnown(node) && CHOICE_HINTS[node.type]) || {};
  const byWord = new Map<string | undefined, Choice | undefined>(words.map((word, index) => [word, choices[index]]));
  for (const choice of choices)
    byWord.set(choice.condition?.toLowerCase(), choice).set(choice.label.toLowerCase(), choice);
  const bound: Connection[] = [];
  const bind = (wire: Connection, { id, label }: Choice): void => {
    if (!isPlain(wire.fromPort)) setAside(wire, 'fromPort', wire.fromPort);
    wire.fromPort = id;
    bound.push(wire);
    log.note(
      'PORT_GUESSED',
      `The wire to ${quoted(wire.to)} had no valid port and now follows ${quoted(label)}. Check it.`,
    );
  };
  const unnamed = wires.filter((wire) => {
    const choice = [wire.fromPort, wire.condition].map((word) => word && byWord.get(word.toLowerCase())).find(Boolean);
    if (choice) bind(wire, choice);
    return !choice && isPlain(wire.fromPort);
  });
  const used = new Set(all.map(({ fromPort }) => fromPort));
  const free = choices.filter(({ id }) => !used.has(id));
  const [only] = unnamed;
  if (only && unnamed.length === 1) {
    // One wire for several answers: all of them go on the same way.
    for (const _ of free.slice(1)) {
      const copy = { id: '', from: only.from, to: only.to, fromPort: '', toPort: INPUT_PORT };
      unnamed.push(copy);
      flow.connections.push(copy);
    }
  }
  if ([0, spare].includes(free.length - unnamed.length)) {
    for (const [index, wire] of unnamed.entries()) bind(wire, free[index] as Choice);
  }
  return bound;
}
