import { exitsOf, hasCondition, isEnd, needsBranch, type RunPlan, type RunStep } from '../../engine/plan.ts';
import { stepOf } from '../../engine/run.ts';
import { needsReport } from '../../engine/straight-runs.ts';
import { isLastBeforeEnd } from '../../engine/unordered.ts';
import { shellWord } from '../markdown/escape.ts';
import { type Block, code, paragraph } from '../markdown/tree.ts';
import type { StepNotes } from '../sections.ts';
import type { Target } from '../targets.ts';
import { REPORTS, say } from '../wording.ts';
import { outputFlag } from './report-words.ts';
import { parallelItemSteps } from './run-routes.ts';

/** The ids of the decisions that are always reported together with the step before them. */
function alwaysBatchedDecisions({ steps }: RunPlan): Set<string> {
  const batched = new Set<string>();
  const reportedAlone = new Set<string>();
  for (const step of steps) {
    // `carries` means that the step's report includes the next decision. For the start, that holds only if the agent can
    // decide at once, so the decision may still be reported alone.
    const isStart = step === steps[0];
    const includesNextDecision = step.carries && !isStart;
    for (const exit of exitsOf(step)) {
      // The report of a failure never includes a decision.
      const ids = includesNextDecision && exit !== step.failure ? batched : reportedAlone;
      for (const target of exit.to) ids.add(target.step);
    }
  }
  return new Set([...batched].filter((id) => !reportedAlone.has(id)));
}

/** Whether a step's report names a branch: its own, or that of the decision after it. */
const reportNamesBranch = (step: RunStep): boolean => Boolean(needsBranch(step) || step.carries);

/**
 * Whether Runsheet sees the user's answer in the agent's question tool. The export then asks for no report. If the
 * agent has to report after all, Runsheet's reply before the question says how.
 */
const runsheetSeesUserAnswer = ({ question }: RunStep, target: Target): boolean =>
  Boolean(question && target.questionTool);

/** The sentence that tells the agent when to report a step, if that report names no branch and no for-each item. */
function phraseForWhenToReport(plan: RunPlan, step: RunStep): string {
  // An unordered step is a section of an opened skill, which the agent may pass over or come back to. So the last
  // section need not be the last work.
  if (step.unordered) return isLastBeforeEnd(plan, step) ? REPORTS.afterAllWork : REPORTS.onEachVisit;
  const nextSteps = step.exits.flatMap(({ to }) => to).map((target) => stepOf(plan, target.step));
  const leadsOnlyToEnd = nextSteps.every((next) => next !== undefined && isEnd(next));
  return leadsOnlyToEnd ? REPORTS.beforeFinalAnswer : REPORTS.plain;
}

/** The lines that tell the agent, in each step of a tracked export, what to report and when. */
export function reportNotes(plan: RunPlan, target: Target): StepNotes {
  const { steps } = plan;
  const batched = alwaysBatchedDecisions(plan);
  const parallel = parallelItemSteps(plan);

  const itemFlagOf = (step: RunStep): string => (parallel.has(step.id) ? ' --item NUMBER' : '');

  function phraseFor(step: RunStep): string {
    // The agent makes an exact tool call for this step, and Runsheet counts that call as the report.
    if (step.agentCall) return REPORTS.seenCall;
    if (runsheetSeesUserAnswer(step, target)) return REPORTS.answer;
    if (needsBranch(step)) return REPORTS.branch;
    const includesNextDecision = step.carries;
    if (includesNextDecision) return REPORTS.batched;
    return parallel.has(step.id) ? REPORTS.each : phraseForWhenToReport(plan, step);
  }

  function reportOf(step: RunStep): Block[] {
    if (!needsReport(step) || batched.has(step.id)) return [];
    const report = code(`${step.word}${itemFlagOf(step)}${outputFlag(step)}`);
    return [paragraph(...say(phraseFor(step), report))];
  }

  // A step's number is its index in the run plan.
  return {
    before({ number }) {
      const step = steps[number];
      if (!step || !hasCondition(step)) return [];
      const skip = code(`${step.word}${itemFlagOf(step)} --skip`);
      if (!step.onlyIf?.judgedFirst) return [paragraph(...say(REPORTS.skip, skip))];
      // Runsheet acts when this step begins, so the agent must first report whether the condition holds.
      return [paragraph(...say(REPORTS.beginOrSkip, code(`${step.word} --begin`), skip))];
    },
    after({ number }) {
      const step = steps[number];
      return step && !reportNamesBranch(step) ? reportOf(step) : [];
    },
    // A report that names a branch is printed after the step's branches.
    last({ number }) {
      const step = steps[number];
      return step && reportNamesBranch(step) ? reportOf(step) : [];
    },
    choice({ number }, port) {
      const step = steps[number];
      if (!step || !needsBranch(step) || runsheetSeesUserAnswer(step, target)) return [];
      const exit = step.exits.find((one) => one.port === port);
      return exit ? say(REPORTS.choice, code(`--branch ${shellWord(exit.word)}`)) : [];
    },
  };
}
