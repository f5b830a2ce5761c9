import type { Workflow } from '../workflow/document.ts';
import { isSame, type MergeRules, mergeValues, type PathPart, type Sides } from '../workflow/three-way.ts';
import { canonicalJson, listOf, recordOf } from '../workflow/values.ts';
import { isInArguments, isIncidental, withoutIncidental } from './fields.ts';
import { cleanedUp } from './merge/cleanup.ts';
import {
  type Ask,
  type Conflict,
  type ConflictAtPath,
  keepsBoth,
  leadingSide,
  otherSide,
  type Resolution,
  type Side,
  type Versions,
} from './merge/conflict.ts';
import { describePlace } from './merge/describe-place.ts';
import { withInsertionsResolved } from './merge/insertions.ts';
import { withNamesAgreed } from './merge/names.ts';
import { withRemovalsResolved } from './merge/removals.ts';
import { withoutStrandedSteps } from './merge/stranded.ts';
import { newlyUsed } from './merge/uses.ts';
import { withoutClashingWireIds } from './merge/wire-ids.ts';
import { mergeText } from './merge-text.ts';

export type { Conflict, Resolution, Side, Versions };

export interface Merge {
  workflow: Workflow;
  conflicts: Conflict[];
  /** Other changes that the merge had to make, such as numbering a name. */
  notes: string[];
}

/** The order of these lists has no meaning, so it is never a conflict. */
const UNORDERED = new Set<PathPart | undefined>([
  'nodes',
  'connections',
  'subAgentFlows',
  'requiredChecks',
  'attachments',
]);

const keyOfPart = (part: PathPart | undefined): string | undefined => (typeof part === 'object' ? part.key : part);

/**
 * Picks one of two values where the choice does not matter. It compares their content, so swapping the sides gives the same
 * result.
 */
const pickEither = <Value>({ ours, theirs }: Sides<Value>): Value =>
  canonicalJson([ours]) < canonicalJson([theirs]) ? ours : theirs;

/**
 * Merges by step, wire, hook, field and line. `choose` resolves each conflict, by default for our side.
 * Without a `base`, nothing counts as removed: whatever either side has is kept.
 */
export function mergeWorkflows(given: Versions, choose: (key: string) => Resolution = () => 'ours'): Merge {
  const notes: string[] = [];
  const conflicts: Conflict[] = [];
  const named = withNamesAgreed(given, notes);

  const ask: Ask = (found) => {
    const conflict = describeConflict(found, named);
    conflicts.push(conflict);
    const resolution = choose(conflict.key);
    return conflict.canKeepBoth ? resolution : leadingSide(resolution);
  };

  const versions = withoutClashingWireIds(withRemovalsAndInsertionsResolved(named, ask, notes));
  const { base, ours, theirs } = versions;
  const merged = mergeValues({ base, ours, theirs }, rulesFor(versions, ask)) as Workflow;
  let workflow = cleanedUp(merged, versions, ask, notes);
  // Resolving a conflict can discard the only wire into a new step.
  if (conflicts.length > 0) workflow = withoutStrandedSteps(workflow, named, notes);
  return { workflow, conflicts, notes };
}

function describeConflict({ path, values, part, canKeepBoth }: ConflictAtPath, { ours, theirs }: Versions): Conflict {
  const { place, describeValue } = describePlace(path, [ours, theirs]);
  return {
    key: JSON.stringify([...path.map(keyOfPart), part]),
    place: part ? `${place}, ${part}` : place,
    base: describeValue(values.base),
    ours: describeValue(values.ours),
    theirs: describeValue(values.theirs),
    canKeepBoth,
  };
}

function withRemovalsAndInsertionsResolved(versions: Versions, ask: Ask, notes: string[]): Versions {
  const { base, ours, theirs } = versions;
  if (!base) return versions;
  const afterRemovals = withRemovalsResolved({ base, ours, theirs }, ask, notes);
  const afterInsertions = withInsertionsResolved(afterRemovals, ask);
  // The side that removed a step may have given its name to another, and now both are kept.
  return withNamesAgreed(afterInsertions, notes);
}

/** Whether the value must come from one side as a whole, because a mix of the two would make no sense. */
function mustTakeWhole(path: PathPart[], values: Sides): boolean {
  const isListArgument = isInArguments(path) && Array.isArray(values.ours ?? values.theirs);
  return (
    isIncidental(path) ||
    isListArgument ||
    differInKindOrTool(values) ||
    differInRuleForm(path, values) ||
    areDifferentWires(path, values)
  );
}

/** Whether the path leads to one of the `used` steps, groups, sub-flows or ports. `newlyUsed` gives that set. */
function isAmongUsed(path: PathPart[], used: Set<string>): boolean {
  const item = path.at(-1);
  const isListItem = typeof item === 'object';
  if (!isListItem) return false;
  // The set holds a port as "STEP PORT". The path to a port ends with its step, `data`, the list, and the port.
  const keyAsPort = `${keyOfPart(path.at(-4))} ${item.key}`;
  return used.has(item.key) || used.has(keyAsPort);
}

/** What the general merge of JSON values needs to know about workflows. */
function rulesFor({ base, ours, theirs }: Versions, ask: Ask): MergeRules {
  const usedBy = { ours: newlyUsed(ours, base), theirs: newlyUsed(theirs, base) };
  return {
    isWhole: mustTakeWhole,
    isStillUsed: (path, side) => isAmongUsed(path, usedBy[side]),
    reordered(path, orders) {
      if (UNORDERED.has(path.at(-1))) return pickEither(orders);
      const resolution = ask({ path, values: orders, part: 'order' });
      return orders[leadingSide(resolution)];
    },
    conflict(path, values) {
      if (isIncidental(path)) return pickEither(values);
      // `notSecrets` is a set of fingerprints, so the changes of both sides can always be applied.
      if (path.length === 1 && path[0] === 'notSecrets') return mergeSets(values);
      if (areMultilineTexts(values)) return mergeLines(path, values, ask);
      const resolution = ask({ path, values });
      return values[leadingSide(resolution)];
    },
  };
}

/** Keeps what either side added, and drops what either side removed. */
function mergeSets(values: Sides): unknown[] {
  const base = listOf(values.base);
  const ours = listOf(values.ours);
  const theirs = listOf(values.theirs);
  const isKept = (item: unknown): boolean => !base.includes(item) || (ours.includes(item) && theirs.includes(item));
  return [...new Set([...ours, ...theirs])].filter(isKept).sort();
}

function areMultilineTexts(values: Sides): values is Sides<string> {
  const texts = [values.base, values.ours, values.theirs];
  return texts.every((text) => typeof text === 'string') && texts.some((text) => text.includes('\n'));
}

function mergeLines(path: PathPart[], texts: Sides<string>, ask: Ask): string {
  const joined = (lines: string[]): string | undefined => (lines.length > 0 ? lines.join('\n') : undefined);
  return mergeText(texts, (lines) => {
    const resolution = ask({
      path,
      part: `line ${lines.line}`,
      values: { base: joined(lines.base), ours: joined(lines.ours), theirs: joined(lines.theirs) },
      canKeepBoth: lines.ours.length > 0 && lines.theirs.length > 0,
    });
    const first = leadingSide(resolution);
    return keepsBoth(resolution) ? [...lines[first], ...lines[otherSide(first)]] : lines[first];
  });
}

/**
 * Whether one wire id starts at a different step in each of the three versions, which happens because edits reuse wire
 * ids. Mixing the fields of such wires would give a wire that nobody drew.
 */
function areDifferentWires(path: PathPart[], { base, ours, theirs }: Sides): boolean {
  if (path.at(-2) !== 'connections' || isInArguments(path)) return false;
  const starts = [base, ours, theirs].map((wire) => recordOf(wire).from);
  return new Set(starts).size === starts.length;
}

/** Compares the kinds of two steps, or the servers, modes and tools of two MCP calls. */
function haveSameKindAndTool(one: unknown, other: unknown): boolean {
  function fieldsToCompare(value: unknown): object {
    const { type, data, serverId, mode, toolName } = recordOf(value);
    // Other objects have a `type` or a `mode` too. A step is known by its `data`, and a call by its `serverId`.
    const kindIfStep = data && type;
    const toolIfCall = serverId && [serverId, mode, toolName];
    return { kindIfStep, toolIfCall };
  }
  return isSame(fieldsToCompare(one), fieldsToCompare(other));
}

/**
 * Whether both sides changed a step or a call, and they differ in its kind or tool. The fields of one would not fit the
 * other.
 */
function differInKindOrTool({ base, ours, theirs }: Sides): boolean {
  if (haveSameKindAndTool(ours, theirs)) return false;
  // A side that changed only a call's label, or an incidental field, counts as unchanged.
  const contentOf = (value: unknown): unknown => ({ ...recordOf(withoutIncidental(value)), label: undefined });
  const isChanged = (side: unknown): boolean => !isSame(contentOf(base), contentOf(side));
  return isChanged(ours) && isChanged(theirs);
}

const RULE_FIELDS = new Set<unknown>(['rule', 'expect', 'onlyIf']);

/**
 * Whether the sides hold a rule in different forms, such as a single comparison and an `all` list, or a rule and a
 * condition. Mixing their fields would give a value that is neither.
 */
function differInRuleForm(path: PathPart[], { ours, theirs }: Sides): boolean {
  if (!RULE_FIELDS.has(path.at(-1)) || isInArguments(path)) return false;
  const formOf = (value: unknown): string | undefined => ['all', 'any', 'rule'].find((key) => key in recordOf(value));
  return formOf(ours) !== formOf(theirs);
}
