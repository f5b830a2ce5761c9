// What a run costs on its shortest path, for the Export panel.
import type { RunExit, RunPlan, RunStep } from '../engine/plan.ts';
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

/** Runsheet sees the answer to a question by itself, if the target has a tool for asking. */
function reportsFor(step: RunStep, { questionTool }: Target): number {
  const isSeen = step.question && questionTool;
  return needsReport(step) && !isSeen ? 1 : 0;
}

/** The steps of the way to a successful end that has the fewest reports, with all of its parallel paths. */
function shortestPath({ steps }: RunPlan, exportTarget: Target): Set<RunStep> {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const targetsOf = ({ to }: RunExit): RunStep[] =>
    to.flatMap(({ step, whenExhausted }) => (whenExhausted ? [] : (byId.get(step) ?? [])));

  // The steps are in running order, so a target that has no count yet lies back in a loop, which is never shorter.
  const reportsFrom = new Map<RunStep, number>();
  const bestExits = new Map<RunStep, RunExit>();
  for (const step of steps.toReversed()) {
    let fewest = step.exits.length === 0 && !step.fails ? 0 : Infinity;
    for (const exit of step.exits) {
      const reports = Math.max(0, ...targetsOf(exit).map((target) => reportsFrom.get(target) ?? Infinity));
      if (bestExits.has(step) && reports >= fewest) continue;
      fewest = reports;
      bestExits.set(step, exit);
    }
    reportsFrom.set(step, fewest + reportsFor(step, exportTarget));
  }

  const path = new Set(steps.slice(0, 1));
  for (const step of path) {
    const exit = bestExits.get(step);
    for (const target of exit ? targetsOf(exit) : []) path.add(target);
  }
  return path;
}

function countReports(path: RunStep[], target: Target): number {
  const batched = new Set(path.flatMap(({ carries, exits }) => (carries && exits[0]?.to[0]?.step) || []));
  return path.filter((step) => !batched.has(step.id)).reduce((sum, step) => sum + reportsFor(step, target), 0);
}

/** `files` are the workflow's export for that target. Verdicts on hooks come on top of the reports. */
export function runCostOf(written: Workflow, target: Target, [entry, ...others]: ExportFile[]): RunCost {
  const workflow = withForeignAsText(written);
  const path = [...shortestPath(runPlanOf(workflow, planFlow(workflow, undefined), workflow.name), target)];
  const ids = new Set(path.map(({ id }) => id));
  const sideFiles = others.filter(({ steps }) => steps.some(({ nodeId, flowId }) => !flowId && ids.has(nodeId)));
  const texts = [splitAtFrontmatter(entry?.text ?? '').body, ...sideFiles.map(({ text }) => text)];
  return {
    tokens: estimateTokens(texts.join('')),
    reports: target.tracksRuns && isTracked(workflow) ? countReports(path, target) : 0,
  };
}
