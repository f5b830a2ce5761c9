// Finds the changes to a workflow that let a run complete without a required check.
import type { Workflow } from '../workflow/document.ts';
import { coveredNodeIds } from '../workflow/flows.ts';
import { stepsThatCanFinish } from '../workflow/graph/certainty.ts';
import {
  buildGraph,
  type Graph,
  isTakenAtLimit,
  isWhenExhausted,
  type Transition,
  transitionsByPort,
} from '../workflow/graph/graph.ts';
import { enabledHooks, isStepEvent } from '../workflow/hooks.ts';
import type { Port } from '../workflow/kinds/kind.ts';
import {
  commandOf,
  failureOf,
  isFailure,
  onlyIfOf,
  portsOf,
  resolvedCallOf,
  type WorkflowNode,
} from '../workflow/node.ts';
import { onlyIfInWords } from '../workflow/only-if.ts';
import { canonicalJson, groupBy, isSameJson } from '../workflow/values.ts';

export interface Bypass {
  /** The name of the required command or hook. */
  check: string;
  /** The step, and the branch of it, at which a run can now avoid the check. */
  from: string;
}

interface CheckInGraph {
  name: string;
  /** A run does the check if it comes to any of these steps. */
  stepIds: string[];
  /** The steps whose `onlyIf` skips the check: its own step, and the calls around it. */
  skippedWith: WorkflowNode[];
}

/** One way to leave a step: a port, or what replaces that port when its loop has reached the limit. */
interface Exit {
  key: string;
  stepId: string;
  description: string;
  targets: string[];
}

/** The required checks of one version of the workflow, and the routes that a run can take through it. */
interface Routes {
  graph: Graph;
  exitsByStep: Map<string, Exit[]>;
  /** By step id: the exits that lead to that step. */
  exitsInto: Map<string, { exit: Exit }[]>;
  checks: Map<string, CheckInGraph>;
}

function requiredChecksOf(workflow: Workflow, graph: Graph): Map<string, CheckInGraph> {
  const checks = new Map<string, CheckInGraph>();
  const stepsWithOnlyIf = [...graph.steps.values()].filter(onlyIfOf);
  /** The steps whose `onlyIf` can skip this one: the step itself, and the workflow calls that contain it. */
  const stepsThatCanSkip = (id: string): WorkflowNode[] =>
    stepsWithOnlyIf.filter((node) => node.id === id || resolvedCallOf(node)?.body?.includes(id));

  for (const node of graph.steps.values()) {
    if (!commandOf(node)?.required) continue;
    checks.set(`step ${node.id}`, { name: node.name, stepIds: [node.id], skippedWith: stepsThatCanSkip(node.id) });
  }
  for (const { id, name, required, when } of enabledHooks(workflow)) {
    // Only a hook on a particular step or group has a place in the graph that a run could go around.
    if (!required || !isStepEvent(when.event) || when.nodeId === undefined) continue;
    const skippedWith = stepsThatCanSkip(when.nodeId);
    checks.set(`hook ${id}`, { name, stepIds: coveredNodeIds(workflow, when.nodeId), skippedWith });
  }
  return checks;
}

/** The usual exit of a port and, if it has a `whenExhausted` wire, the exit for when the limit is reached. */
function exitsOfPort(node: WorkflowNode, port: Port, transitions: Transition[]): Exit[] {
  // A failure with no wire fails the run, so it avoids nothing.
  if (isFailure(port) && transitions.length === 0) return [];
  const usual: Exit = {
    key: `${node.id} ${port.id}`,
    stepId: node.id,
    description: port.label ? `${node.name} (${port.label})` : node.name,
    targets: transitions.filter((one) => !isWhenExhausted(one)).map(({ to }) => to),
  };
  if (!transitions.some(isWhenExhausted)) return [usual];
  const atLimit: Exit = {
    key: `${usual.key} limit`,
    stepId: node.id,
    description: `${usual.description}, when the limit is reached`,
    targets: transitions.filter(isTakenAtLimit).map(({ to }) => to),
  };
  return [usual, atLimit];
}

function exitsOf(graph: Graph): Exit[] {
  return [...graph.steps.values()].flatMap((node) => {
    const byPort = transitionsByPort(graph, node.id);
    return portsOf(node).flatMap((port) => exitsOfPort(node, port, byPort.get(port.id) ?? []));
  });
}

function routesOf(workflow: Workflow): Routes {
  const graph = buildGraph(workflow);
  const checks = requiredChecksOf(workflow, graph);
  // Without a required check there is nothing to bypass, so the exits are not needed.
  const exits = checks.size > 0 ? exitsOf(graph) : [];
  const exitsByStep = groupBy(exits, ({ stepId }) => stepId);
  const exitTargetPairs = exits.flatMap((exit) => exit.targets.map((target) => ({ exit, target })));
  const exitsInto = groupBy(exitTargetPairs, ({ target }) => target);
  return { graph, checks, exitsByStep, exitsInto };
}

/** The keys of the exits that a run can come to without having passed the check. */
interface ExitsBeforeCheck {
  /** After these, the run can complete without the check. */
  avoidingCheck: Set<string>;
  /** After these, it cannot. */
  needingCheck: Set<string>;
}

function exitsBeforeCheckOf({ graph, exitsByStep }: Routes, check: CheckInGraph): ExitsBeforeCheck {
  const checked = new Set(check.stepIds);
  const canFinish = stepsThatCanFinish(graph, checked);
  const exits: ExitsBeforeCheck = { avoidingCheck: new Set(), needingCheck: new Set() };
  const reached = new Set(graph.start ? [graph.start.id] : []);
  // The loop also visits the steps that it adds.
  for (const id of reached) {
    if (checked.has(id)) continue;
    for (const { key, targets } of exitsByStep.get(id) ?? []) {
      // The targets run in parallel, so all of them have to finish without the check.
      if (targets.every((target) => canFinish.has(target))) exits.avoidingCheck.add(key);
      else exits.needingCheck.add(key);
      for (const target of targets) reached.add(target);
    }
  }
  return exits;
}

function stepsLeadingTo({ exitsInto }: Routes, check: CheckInGraph): Set<string> {
  const leading = new Set(check.stepIds);
  // The loop also visits the steps that it adds.
  for (const id of leading) {
    for (const { exit } of exitsInto.get(id) ?? []) leading.add(exit.stepId);
  }
  return leading;
}

/** Returns the exits that a run takes if it avoids the check from its start to its end. */
function exitsOfAvoidingRuns({ graph, exitsByStep }: Routes, { avoidingCheck }: ExitsBeforeCheck): Exit[] {
  const taken: Exit[] = [];
  const reached = new Set(graph.start ? [graph.start.id] : []);
  // The loop also visits the steps that it adds.
  for (const id of reached) {
    for (const exit of exitsByStep.get(id) ?? []) {
      if (!avoidingCheck.has(exit.key)) continue;
      taken.push(exit);
      for (const target of exit.targets) reached.add(target);
    }
  }
  return taken;
}

/** Finds a step's exit, such as a branch, by which a run can avoid the check in the new workflow, but not in the old. */
function findNewBypass(
  oldRoutes: Routes,
  routes: Routes,
  oldCheck: CheckInGraph,
  check: CheckInGraph,
): Exit | undefined {
  const oldExits = exitsBeforeCheckOf(oldRoutes, oldCheck);
  const leadingToCheck = stepsLeadingTo(routes, check);

  function isNewBypass({ key, stepId, targets }: Exit): boolean {
    if (oldExits.avoidingCheck.has(key)) return false;
    if (oldExits.needingCheck.has(key)) return true;
    // The exit is new, or used to come after the check. It counts if it is where the run turns away from the check.
    return leadingToCheck.has(stepId) && !targets.some((target) => leadingToCheck.has(target));
  }
  // Each exit on the way to a new bypass also counts as new. The last one is reported, since it is nearest to the edit.
  return exitsOfAvoidingRuns(routes, exitsBeforeCheckOf(routes, check)).findLast(isNewBypass);
}

/** Everything that a bypass depends on. Most edits change none of it, and the search can then be skipped. */
function routesAsJson({ graph, exitsByStep, checks }: Routes): string {
  const failingEnds = [...graph.steps.values()].filter(failureOf).map(({ id }) => id);
  const exits = [...exitsByStep.values()].flat().map(({ key, targets }) => [key, targets]);
  return canonicalJson([exits, failingEnds, [...checks.values()].map(({ stepIds }) => stepIds)]);
}

/**
 * Describes an `onlyIf` that can skip the check, and that is new or has changed. Every change is reported, because
 * Runsheet cannot tell whether the new one skips less often.
 */
function describeNewSkip(oldCheck: CheckInGraph, check: CheckInGraph): string | undefined {
  const isAsBefore = ({ id, onlyIf }: WorkflowNode): boolean =>
    oldCheck.skippedWith.some((old) => old.id === id && isSameJson(old.onlyIf, onlyIf));
  const step = check.skippedWith.find((node) => !isAsBefore(node));
  return step?.onlyIf && `${step.name} (only if ${onlyIfInWords(step.onlyIf)})`;
}

/**
 * Lists the required checks that a run can avoid in a new way. A check that was removed, disabled or made optional is
 * not listed here, since that is a change to the check itself.
 */
export function newBypasses(oldWorkflow: Workflow, newWorkflow: Workflow): Bypass[] {
  const before = routesOf(oldWorkflow);
  const after = routesOf(newWorkflow);
  const isRerouted = routesAsJson(before) !== routesAsJson(after);
  const bypasses: Bypass[] = [];
  for (const [key, check] of after.checks) {
    const oldCheck = before.checks.get(key);
    if (!oldCheck) continue;
    const exit = isRerouted ? findNewBypass(before, after, oldCheck, check) : undefined;
    const from = exit?.description ?? describeNewSkip(oldCheck, check);
    if (from !== undefined) bypasses.push({ check: check.name, from });
  }
  return bypasses;
}
