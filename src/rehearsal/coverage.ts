import { allTargetsOf, exitsOf, isDecidedByRules, needsBranch, type RunExit, type RunStep } from '../engine/plan.ts';
import { stepOf, stepsOf } from '../engine/run.ts';
import { isDisabled } from '../workflow/flows.ts';
import { DONE_PORT } from '../workflow/kinds/kind.ts';
import { isStep } from '../workflow/node.ts';
import { branchName } from './names.ts';
import type { PreparedWorkflow } from './prepare.ts';
import type { ScenarioResult } from './run-scenario.ts';
import type { Simulation } from './simulation.ts';

/** A step, branch or failure path of the main flow that a scenario can cover. */
export interface CoverageItem {
  /** Passed, Done, Each item and the way out of a loop at its limit all count as branches. */
  kind: 'step' | 'branch' | 'failure';
  /** A run covers the item if `coveredKeys` returns this for it. */
  key: string;
  nodeId: string;
  /** The step's name. */
  step: string;
  branch?: string;
  /** The wires by which it leaves the step. */
  wires: string[];
  /** It is taken when a loop has reached its limit. */
  isAtLimit?: boolean;
  /** It is taken when the step's `onlyIf` does not hold. */
  isSkip?: boolean;
}

export interface Coverage {
  items: CoverageItem[];
  uncovered: CoverageItem[];
}

const KEYS = {
  wire: (id: string) => `wire ${id}`,
  visited: (nodeId: string) => `visited ${nodeId}`,
  succeeded: (nodeId: string) => `succeeded ${nodeId}`,
  failed: (nodeId: string) => `failed ${nodeId}`,
  skipped: (nodeId: string) => `skipped ${nodeId}`,
  finishedItems: (nodeId: string) => `finished ${nodeId}`,
  chose: (nodeId: string, label = '') => `chose ${nodeId} ${label}`,
};

const isDecision = (step: RunStep): boolean => needsBranch(step) || isDecidedByRules(step);

/** A step with a single, unnamed port has no branches. */
const hasBranches = (step: RunStep): boolean => isDecision(step) || step.exits.some(({ label }) => label);

/** The key that `coveredKeys` returns for a run that has taken this exit. `wires` are those that it then follows. */
function keyOfExit(step: RunStep, exit: RunExit, [firstWire]: string[]): string {
  // A run follows all wires of an exit, so the first stands for all. But a skipped step follows the same wires as one
  // that succeeds, so they prove nothing if the step has an `onlyIf`.
  if (firstWire !== undefined && !step.onlyIf) return KEYS.wire(firstWire);
  if (exit === step.failure) return KEYS.failed(step.id);
  if (isDecision(step)) return KEYS.chose(step.id, exit.label);
  if (step.forEach && exit.port === DONE_PORT) return KEYS.finishedItems(step.id);
  return KEYS.succeeded(step.id);
}

/** The exit's own branch or failure path, and the path that replaces it when a loop has reached its limit. */
function itemsOfExit(step: RunStep, exit: RunExit): CoverageItem[] {
  const common = { nodeId: step.id, step: step.name };
  const wires = exit.to.filter((target) => !target.whenExhausted).map(({ wire }) => wire);
  const key = keyOfExit(step, exit, wires);
  const items: CoverageItem[] = [];
  if (exit === step.failure) {
    // Coverage counts only the failure paths that are wired.
    if (exit.to.length > 0) items.push({ ...common, kind: 'failure', key, wires });
  } else if (hasBranches(step)) {
    items.push({ ...common, kind: 'branch', key, wires, branch: branchName(step.exits, exit) });
  }

  const wiresAtLimit = exit.to.filter((target) => target.whenExhausted).map(({ wire }) => wire);
  if (wiresAtLimit[0] !== undefined) {
    items.push({ ...common, kind: 'branch', key: KEYS.wire(wiresAtLimit[0]), wires: wiresAtLimit, isAtLimit: true });
  }
  return items;
}

/** Lists the items in running order, and then the steps that no wire leads to. Disabled steps are left out. */
function coverageItemsOf({ workflow, exportPlan, plan }: PreparedWorkflow): CoverageItem[] {
  const nodes = new Set([...exportPlan.steps.map(({ node }) => node), ...workflow.nodes]);
  return [...nodes].flatMap((node) => {
    if (!isStep(node) || isDisabled(workflow, node)) return [];
    const step = stepOf(plan, node.id);
    // A step with branches is covered by any visit, since each branch is an item of its own. Any other step must
    // succeed, or coverage could be complete although no run ever continued normally after it.
    const key = step && hasBranches(step) ? KEYS.visited(node.id) : KEYS.succeeded(node.id);
    const own: CoverageItem = { kind: 'step', key, nodeId: node.id, step: node.name, wires: [] };
    if (!step) return [own];
    const items = [own, ...exitsOf(step).flatMap((exit) => itemsOfExit(step, exit))];
    if (step.onlyIf) items.push({ ...own, kind: 'branch', key: KEYS.skipped(node.id), isSkip: true });
    return items;
  });
}

/** Returns the for-each steps that got through their whole list, and were not left from inside their body. */
function finishedForEachIds({ prepared: { plan }, state: { record } }: Simulation): string[] {
  const ids: string[] = [];
  for (const [id, { number: itemNumber, count: itemCount }] of Object.entries(record.items ?? {})) {
    const body = stepsOf(plan, stepOf(plan, id)?.forEach?.body);
    const wiresBackToForEach = body.flatMap(allTargetsOf).filter(({ step }) => step === id);
    const hasReturnedFromBody = wiresBackToForEach.some(({ wire }) => record.wires.includes(wire));
    const hasReachedLastItem = itemNumber === itemCount;
    const isListEmpty = itemCount === 0;
    const didAllItems = hasReachedLastItem && (isListEmpty || hasReturnedFromBody);
    if (record.done.includes(id) && didAllItems) ids.push(id);
  }
  return ids;
}

/** Returns the keys of all that a run has done. */
export function coveredKeys(simulation: Simulation): string[] {
  const keys = simulation.state.record.wires.map(KEYS.wire);
  for (const { nodeId, failed, branch } of simulation.historyWithoutSkips) {
    keys.push(KEYS.visited(nodeId));
    if (failed) keys.push(KEYS.failed(nodeId));
    else keys.push(KEYS.succeeded(nodeId), KEYS.chose(nodeId, branch));
  }
  for (const { nodeId, skipped } of simulation.history) {
    if (skipped) keys.push(KEYS.skipped(nodeId));
  }
  return [...keys, ...finishedForEachIds(simulation).map(KEYS.finishedItems)];
}

/** Returns the runs that count for coverage. A scenario that fails does not show that the steps on its path work. */
export function passedSimulations(results: ScenarioResult[]): Simulation[] {
  return results.filter(({ passed }) => passed).map(({ rehearsal }) => rehearsal.simulation);
}

export function coverageOf(prepared: PreparedWorkflow, simulations: Iterable<Simulation>): Coverage {
  const covered = new Set<string>();
  for (const simulation of simulations) {
    for (const key of coveredKeys(simulation)) covered.add(key);
  }
  const items = coverageItemsOf(prepared);
  return { items, uncovered: items.filter(({ key }) => !covered.has(key)) };
}

export function countCoverage(
  { items, uncovered }: Coverage,
  kind: CoverageItem['kind'],
): { taken: number; all: number } {
  const all = items.filter((item) => item.kind === kind).length;
  const notTaken = uncovered.filter((item) => item.kind === kind).length;
  return { taken: all - notTaken, all };
}

export function describeItem({ kind, step, branch, isAtLimit, isSkip }: CoverageItem): string {
  if (isSkip) return `the path that skips "${step}"`;
  if (isAtLimit) return `the path from "${step}" when its loop reaches the limit`;
  if (kind === 'branch') return `the branch "${branch}" of "${step}"`;
  if (kind === 'failure') return `the failure path of "${step}"`;
  return `the step "${step}"`;
}
