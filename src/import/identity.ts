import type { Flow } from '../workflow/document.ts';
import { isValidName, nameClaimer, toName } from '../workflow/names.ts';
import { asksUser, choicesOf, isKnown, type WorkflowNode } from '../workflow/node.ts';
import { type Log, quoted, setAside } from './report.ts';

interface Naming {
  wantedName?(node: WorkflowNode): string;
  /** A repeated name that something refers to is left for the user, since renaming one step would pick the other. */
  isReferredTo?(name: string): boolean;
}

/** Gives every step, choice and wire an id of its own, and every step a valid name. */
export function repairIdentity(flow: Flow, log: Log, naming: Naming = {}): void {
  repairNodeIds(flow, log);
  repairNames(flow, log, naming);
  for (const node of flow.nodes) repairChoiceIds(node, log);
  repairWireIds(flow, log);
}

/** Gives each item whose id is missing or repeated a new one. The first holder of an id keeps it. */
export function makeIdsUnique<Item extends { id: string }>(
  items: Item[],
  stemOf: (item: Item) => string,
  onChange?: (item: Item, before: string) => void,
): void {
  const seen = new Set<string>();
  const needy = items.filter(({ id }) => id === '' || seen.size === seen.add(id).size);
  if (needy.length === 0) return;
  const claim = nameClaimer(seen);
  for (const item of needy) {
    const before = item.id;
    item.id = claim(before || stemOf(item));
    onChange?.(item, before);
  }
}

function repairNodeIds({ nodes }: Flow, log: Log): void {
  makeIdsUnique(
    nodes,
    ({ name, type }) => name || type || 'step',
    (node, before) => {
      const cause = before ? `An earlier step has the id ${quoted(before)} and keeps its wires` : 'It had no id';
      log.on(node).note('NODE_ID_CHANGED', `${cause}. Its id is now ${quoted(node.id)}.`);
    },
  );
}

function repairWireIds({ connections }: Flow, log: Log): void {
  makeIdsUnique(
    connections,
    ({ from, to }) => `wire-${from}-${to}`,
    ({ id }, before) => {
      if (before) log.note('ID_CHANGED', `Two wires had the id ${quoted(before)}. The second is now ${quoted(id)}.`);
      else log.count('WIRE_IDS_ADDED');
    },
  );
}

/** A new id comes from the label, never from the position, so that it cannot be taken for one. */
function repairChoiceIds(node: WorkflowNode, log: Log): void {
  const choices = choicesOf(node);
  if (choices.length === 0) return;
  const prefix = asksUser(node) ? 'option' : 'case';
  makeIdsUnique(
    choices,
    ({ label }) =>
      [
        prefix,
        ...(label
          .slice(0, 30)
          .toLowerCase()
          .match(/[a-z0-9]+/g) ?? []),
      ].join('-'),
    ({ id, label }, before) => {
      if (!before) return log.count('CHOICE_IDS_ADDED');
      log.on(node).note('ID_CHANGED', `${quoted(label)} shared the id ${quoted(before)}, and now has ${quoted(id)}.`);
    },
  );
}

function repairNames({ nodes }: Flow, log: Log, { wantedName = ({ name }) => name, isReferredTo }: Naming): void {
  const taken = new Set<string>();
  const needy = nodes.filter((node) => {
    const wanted = wantedName(node);
    if (!isValidName(wanted)) return true;
    if (taken.has(wanted)) return !isReferredTo?.(wanted);
    taken.add(wanted);
    if (wanted !== node.name) rename(node, wanted, wanted, log);
    return false;
  });
  if (needy.length === 0) return;
  const claim = nameClaimer(taken);
  for (const node of needy) {
    const wanted = wantedName(node);
    rename(node, wanted, claim(toName(wanted, toName(node.id, 'step'))), log);
  }
}

function rename(node: WorkflowNode, wanted: string, name: string, log: Log): void {
  const before = node.name;
  node.name = name;
  if (wanted === '') {
    log.count('NAMES_ADDED');
    return;
  }
  // The card goes on showing what the author wrote.
  if (wanted !== name && isKnown(node) && !node.data.label) node.data.label = wanted;
  if (before && before !== node.id && before !== node.data.label) setAside(node, 'name', before);
  const cause = isValidName(wanted) ? 'is taken' : 'holds more than letters, digits, _ and -';
  log
    .on(node)
    .note(
      'NODE_RENAMED',
      wanted === name
        ? `Its name is now the one in its data, rather than ${quoted(before)}.`
        : `The name ${quoted(wanted)} ${cause}, so the step is now named ${quoted(name)}.`,
    );
}
