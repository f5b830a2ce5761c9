import type { Flow } from '../workflow/document.ts';
import { isValidName, nameClaimer, toName } from '../workflow/names.ts';
import { asksUser, choicesOf, isKnown, type WorkflowNode } from '../workflow/node.ts';
import { type Log, quoted, setAside } from './report.ts';

interface Naming {
  /** The name that the file gives a node, if that may be in another field than `name`. */
  wantedName?(node: WorkflowNode): string;
  /**
   * A duplicate name that a variable uses is left for the user, because a rename would decide which step it means.
   */
  isReferredTo?(name: string): boolean;
}

/** Gives every step, choice and wire an id of its own, and every step a valid name. */
export function repairIdentity(flow: Flow, log: Log, naming: Naming = {}): void {
  repairNodeIds(flow, log);
  repairNames(flow, log, naming);
  for (const node of flow.nodes) repairChoiceIds(node, log);
  repairWireIds(flow, log);
}

/** Gives a new id to each item whose id is missing or a duplicate. The first item with an id keeps it. */
export function makeIdsUnique<Item extends { id: string }>(
  items: Item[],
  stemOf: (item: Item) => string,
  onChange?: (item: Item, before: string) => void,
): void {
  const seen = new Set<string>();
  const toChange: Item[] = [];
  for (const item of items) {
    if (item.id === '' || seen.has(item.id)) toChange.push(item);
    else seen.add(item.id);
  }
  if (toChange.length === 0) return;
  const claim = nameClaimer(seen);
  for (const item of toChange) {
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

/** A new id comes from the label, so that it cannot be mistaken for a position such as `branch-0`. */
function repairChoiceIds(node: WorkflowNode, log: Log): void {
  const choices = choicesOf(node);
  if (choices.length === 0) return;
  const prefix = asksUser(node) ? 'option' : 'case';
  makeIdsUnique(
    choices,
    ({ label }) => {
      const labelStart = label.slice(0, 30).toLowerCase();
      const words = labelStart.match(/[a-z0-9]+/g) ?? [];
      return [prefix, ...words].join('-');
    },
    ({ id, label }, before) => {
      if (!before) return log.count('CHOICE_IDS_ADDED');
      log.on(node).note('ID_CHANGED', `${quoted(label)} shared the id ${quoted(before)}, and now has ${quoted(id)}.`);
    },
  );
}

/** The first step with a valid name keeps it. The others are renamed afterwards, so they cannot take it. */
function repairNames({ nodes }: Flow, log: Log, { wantedName = ({ name }) => name, isReferredTo }: Naming): void {
  const taken = new Set<string>();
  const toChange: WorkflowNode[] = [];
  for (const node of nodes) {
    const wanted = wantedName(node);
    if (!isValidName(wanted)) {
      toChange.push(node);
    } else if (taken.has(wanted)) {
      // If a variable uses a duplicate name, the duplicate stays for the user to resolve.
      if (!isReferredTo?.(wanted)) toChange.push(node);
    } else {
      taken.add(wanted);
      if (wanted !== node.name) applyWantedName(node, wanted, log);
    }
  }
  if (toChange.length === 0) return;
  const claim = nameClaimer(taken);
  for (const node of toChange) {
    const wanted = wantedName(node);
    const validName = toName(wanted, toName(node.id, 'step'));
    applySubstituteName(node, wanted, claim(validName), log);
  }
}

/** Gives a node the name that the file has for it in another field. */
function applyWantedName(node: WorkflowNode, wanted: string, log: Log): void {
  const message = `Its name is now the one in its data, rather than ${quoted(node.name)}.`;
  replaceName(node, wanted);
  log.on(node).note('NODE_RENAMED', message);
}

/** Gives a node a `substitute` for the `wanted` name, which is missing, invalid or taken. */
function applySubstituteName(node: WorkflowNode, wanted: string, substitute: string, log: Log): void {
  if (wanted === '') {
    node.name = substitute;
    log.count('NAMES_ADDED');
    return;
  }
  // The label keeps the author's text on the card.
  if (isKnown(node) && !node.data.label) node.data.label = wanted;
  replaceName(node, substitute);
  const cause = isValidName(wanted) ? 'is taken' : 'has characters other than letters, digits, _ and -';
  const message = `The name ${quoted(wanted)} ${cause}, so the step is now named ${quoted(substitute)}.`;
  log.on(node).note('NODE_RENAMED', message);
}

/** Renames a node. The old name is kept in `originalValues`, unless the node still has it as its id or label. */
function replaceName(node: WorkflowNode, name: string): void {
  const before = node.name;
  node.name = name;
  const isKeptElsewhere = before === node.id || before === node.data.label;
  if (before && !isKeptElsewhere) setAside(node, 'name', before);
}
