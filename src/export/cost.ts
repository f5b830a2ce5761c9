// What a run costs on its shortest path, for the Export panel.
import { isEnd, type RunExit, type RunPlan, type RunStep } from '../engine/plan.ts';
import { needsReport } from '../engine/straight-runs.ts';
import type { Workflow } from '../workflow/document.ts';
import { splitAtFrontmatter } from '../workflow/frontmatter.ts';
import { isTracked } from '../workflow/hooks.ts';
import { withForeignAsText } from '../workflow/references.ts';
import { runPlanOf } from './hooks/run-plan.ts';
import type { ExportFile } from './markdown/print.ts';
import { estimateTokens } from './outline.ts';
import { planFlow } from './plan.ts';
import type { Target } from './targets.ts';

export interface RunCost {
  /** Of the entry file without its frontmatter, and of the side files that hold the path's steps. */
  tokens: number;
  reports: number;
}

/**
 * How many reports a step takes: 1 or 0. A question takes none if Runsheet sees its answer in the target's question
 * tool.
 */
function reportsFor(step: RunStep, { questionTool }: Target): number {
  const isSeen = step.question && questionTool;
  return needsReport(step) && !isSeen ? 1 : 0;
}

type TargetsOf = (exit: RunExit) => RunStep[];

/** For each step, the exit from which a successful end takes the fewest reports. */
function cheapestExits(steps: RunStep[], targetsOf: TargetsOf, target: Target): Map<RunStep, RunExit> {
  const reportsFrom = new Map<RunStep, number>();
  // The steps are counted from last to first. A target with no count yet is reached by looping back, which is never the
  // shortest way, so it counts as infinite. An exit's targets run in parallel, and only the longest path counts.
  const reportsAfter = (exit: RunExit): number =>
    Math.max(0, ...targetsOf(exit).map((next) => reportsFrom.get(next) ?? Infinity));

  const cheapest = new Map<RunStep, RunExit>();
  for (const step of steps.toReversed()) {
    const counts = step.exits.map(reportsAfter);
    const isSuccessEnd = isEnd(step) && !step.fails;
    // A failing end has no exits, so its minimum is infinite.
    const fewest = isSuccessEnd ? 0 : Math.min(...counts);
    const exit = step.exits[counts.indexOf(fewest)];
    if (exit) cheapest.set(step, exit);
    reportsFrom.set(step, fewest + reportsFor(step, target));
  }
  return cheapest;
}

/** The steps of the way to a successful end that has the fewest reports, with all of its parallel paths. */
function shortestPath({ steps }: RunPlan, target: Target): Set<RunStep> {
  const byId = new Map(steps.map((step) => [step.id, step]));
  // The shortest way goes round no loop, so it never takes a wire that opens only at a loop's limit.
  const targetsOf: TargetsOf = ({ to }) =>
    to.filter(({ whenExhausted }) => !whenExhausted).flatMap(({ step }) => byId.get(step) ?? []);
  const exits = cheapestExits(steps, targetsOf, target);

  // The loop also visits the steps that it adds.
  const path = new Set(steps.slice(0, 1));
  for (const step of path) {
    const exit = exits.get(step);
    if (!exit) continue;
    for (const next of targetsOf(exit)) path.add(next);
  }
  return path;
}

/** The id of the decision whose branch is given in this step's report, if there is one. It is the only next step. */
const batchedDecisionAfter = ({ carries, exits }: RunStep): string | undefined =>
  carries ? exits[0]?.to[0]?.step : undefined;

function countReports(path: RunStep[], target: Target): number {
  // A decision that is batched with the step before it has no report of its own.
  const batchedIds = new Set(path.map(batchedDecisionAfter));
  const reported = path.filter((step) => !batchedIds.has(step.id));
  return reported.reduce((sum, step) => sum + reportsFor(step, target), 0);
}

/**
 * Estimates the tokens and reports of the shortest successful run, from the files of the workflow's export. The agent's
 * verdicts on hooks are not counted.
 */
export function runCostOf(written: Workflow, target: Target, [entry, ...others]: ExportFile[]): RunCost {
  const workflow = withForeignAsText(written);
  const runPlan = runPlanOf(workflow, planFlow(workflow, undefined), workflow.name);
  const path = [...shortestPath(runPlan, target)];
  const ids = new Set(path.map(({ id }) => id));
  // The path has only steps of the main flow, and those have no `flowId`.
  const holdsStepOfPath = ({ steps }: ExportFile): boolean =>
    steps.some(({ nodeId, flowId }) => flowId === undefined && ids.has(nodeId));
  const sideFiles = others.filter(holdsStepOfPath);
  const texts = [splitAtFrontmatter(entry?.text ?? '').body, ...sideFiles.map(({ text }) => text)];
  return {
    tokens: estimateTokens(texts.join('')),
    reports: target.tracksRuns && isTracked(workflow) ? countReports(path, target) : 0,
  };
}
