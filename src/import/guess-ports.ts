// Guesses which choice a wire belongs to, if it names none. Each guess is reported.

import type { Connection, Flow } from '../workflow/document.ts';
import type { KindName } from '../workflow/kinds/index.ts';
import type { Choice } from '../workflow/kinds/kind.ts';
import { choicesOf, isKnown, type WorkflowNode } from '../workflow/node.ts';
import { newWire } from './new-parts.ts';
import { isInputOrOutputName } from './port-names.ts';
import { type Log, quoted, setAside } from './report.ts';

interface ChoiceHints {
  /** Other names for the choices, each with the index of the choice that it means. */
  choiceIndexBySynonym?: Record<string, number>;
  /** How many choices often have no wire. */
  usuallyUnwiredCount?: number;
}

const CHOICE_HINTS: Partial<Record<KindName, ChoiceHints>> = {
  ifElse: { choiceIndexBySynonym: { true: 0, false: 1 } },
  switch: { usuallyUnwiredCount: 1 },
};

function hintsFor(node: WorkflowNode): ChoiceHints {
  if (!isKnown(node)) return {};
  return CHOICE_HINTS[node.type] ?? {};
}

/** The step's choices, by each word in lower case that may name one: its label, its condition or a synonym. */
function choicesByWord(node: WorkflowNode): Map<string, Choice | undefined> {
  const choices = choicesOf(node);
  const { choiceIndexBySynonym = {} } = hintsFor(node);
  const byWord = new Map(Object.entries(choiceIndexBySynonym).map(([word, index]) => [word, choices[index]]));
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
export function guessPorts(
  flow: Flow,
  node: WorkflowNode,
  leaving: Connection[],
  loose: Connection[],
  log: Log,
): Connection[] {
  const { attached, unmatched } = attachByWord(node, loose, log);
  // Only a wire from the ordinary output, such as `out`, is matched by order. One with an unknown port stays loose.
  const unnamed = unmatched.filter(({ fromPort }) => isInputOrOutputName(fromPort));
  return [...attached, ...attachByOrder(flow, node, leaving, unnamed, log)];
}

/** Attaches each wire whose port or condition is a word for one of the step's choices. */
function attachByWord(
  node: WorkflowNode,
  wires: Connection[],
  log: Log,
): { attached: Connection[]; unmatched: Connection[] } {
  const byWord = choicesByWord(node);
  const choiceNamed = (word?: string): Choice | undefined => (word ? byWord.get(word.toLowerCase()) : undefined);
  const attached: Connection[] = [];
  const unmatched: Connection[] = [];
  for (const wire of wires) {
    const choice = choiceNamed(wire.fromPort) ?? choiceNamed(wire.condition);
    if (choice) {
      attach(wire, choice, log);
      attached.push(wire);
    } else {
      unmatched.push(wire);
    }
  }
  return { attached, unmatched };
}

/** Attaches wires to the unwired choices in order, if there are equally many of both. Returns those that it attached. */
function attachByOrder(
  flow: Flow,
  node: WorkflowNode,
  leaving: Connection[],
  unnamed: Connection[],
  log: Log,
): Connection[] {
  const wiredPorts = new Set(leaving.map(({ fromPort }) => fromPort));
  const unwiredChoices = choicesOf(node).filter(({ id }) => !wiredPorts.has(id));
  const wires = withCopiesOfSingleWire(flow, unnamed, unwiredChoices.length);

  // A switch may have one choice more, because its default branch often has no wire.
  const spareChoices = unwiredChoices.length - wires.length;
  const countsMatch = spareChoices === 0 || spareChoices === hintsFor(node).usuallyUnwiredCount;
  if (!countsMatch) return [];
  for (const [index, wire] of wires.entries()) attach(wire, unwiredChoices[index] as Choice, log);
  return wires;
}

/**
 * A single wire is taken to serve all the unwired choices, so this adds copies of it to the flow until there is one for
 * each. Any other number of wires is returned as it is.
 */
function withCopiesOfSingleWire(flow: Flow, wires: Connection[], choiceCount: number): Connection[] {
  const [wire] = wires;
  if (!wire || wires.length > 1) return wires;
  const result = [wire];
  while (result.length < choiceCount) {
    const copy = newWire(wire.from, '', wire.to);
    result.push(copy);
    flow.connections.push(copy);
  }
  return result;
}

function attach(wire: Connection, { id, label }: Choice, log: Log): void {
  if (!isInputOrOutputName(wire.fromPort)) setAside(wire, 'fromPort', wire.fromPort);
  wire.fromPort = id;
  log.note(
    'PORT_GUESSED',
    `The wire to ${quoted(wire.to)} had no valid port and now follows ${quoted(label)}. Check it.`,
  );
}
