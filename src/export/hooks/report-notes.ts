import { exitsOf, hasCondition, isEnd, needsBranch, type RunPlan, type RunStep } from '../../engine/plan.ts';
import { needsReport } from '../../engine/straight-runs.ts';
import { isLastBeforeEnd } from '../../engine/unordered.ts';
import { shellWord } from '../markdown/escape.ts';
import { type Block, code, paragraph } from '../markdown/tree.ts';
import type { StepNotes } from '../sections.ts';
import type { Target } from '../targets.ts';
import { REPORTS, say } from '../wording.ts';
import { parallelSteps } from './needed-reports.ts';
import { outputFlag } from './report-words.ts';

/** The ids of the steps that are always reported together with the step before them. */
function alwaysBatchedSteps(steps: RunStep[]): Set<string> {
  const batched = new Set<string>();
  const reportedAlone = new Set<string>();
  for (const from of steps) {
    for (const exit of exitsOf(from)) {
      // The start's report includes the decision only if the agent can make it at once, and a failure's report never
      // does.
      const isBatched = from.carries && from !== steps[0] && exit !== from.failure;
      const targets = isBatched ? batched : reportedAlone;
      for (const { step } of exit.to) targets.add(step);
    }
  }
  return new Set([...batched].filter((id) => !reportedAlone.has(id)));
}

/** A report that names a branch is printed after the step's branches. */
const reportNamesBranch = (step: RunStep): boolean => Boolean(needsBranch(step) || step.carries);

/** The lines that tell the agent, in each step of a tracked export, what to report and when. */
export function reportNotes(plan: RunPlan, target: Target): StepNotes {
  const { steps } = plan;
  const isAnswerSeen = ({ question }: RunStep): boolean => Boolean(question && target.questionTool);
  const batched = alwaysBatchedSteps(steps);
  const parallel = parallelSteps(steps);
  const ends = new Set(steps.filter(isEnd).map(({ id }) => id));

  const itemFlagOf = (step: RunStep): string => (parallel.has(step.id) ? ' --item NUMBER' : '');

  function phraseFor(step: RunStep): string {
    if (step.agentCall) return REPORTS.seenCall;
    // Runsheet sees the answer in the question tool, so no report is asked for. In case it does not, its reply before
    // the question says how to report.
    if (isAnswerSeen(step)) return REPORTS.answer;
    if (needsBranch(step)) return REPORTS.branch;
    if (step.carries) return REPORTS.batched;
    return parallel.has(step.id) ? REPORTS.each : plainPhraseFor(step);
  }

  /** For a step whose report has no branch and no item, only the moment of the report differs. */
  function plainPhraseFor(step: RunStep): string {
    if (step.unordered) return isLastBeforeEnd(plan, step) ? REPORTS.atTheEnd : REPORTS.inPassing;
    const leadsOnlyToEnd = step.exits.flatMap(({ to }) => to).every((target) => ends.has(target.step));
    return leadsOnlyToEnd ? REPORTS.beforeAnswer : REPORTS.plain;
  }

  function reportOf(step: RunStep): Block[] {
    if (!needsReport(step) || batched.has(step.id)) return [];
    const report = code(`${step.word}${itemFlagOf(step)}${outputFlag(step)}`);
    return [paragraph(...say(phraseFor(step), report))];
  }

  return {
    before({ number }) {
      const step = steps[number];
      if (!step || !hasCondition(step)) return [];
      const skip = code(`${step.word}${itemFlagOf(step)} --skip`);
      if (!step.onlyIf?.judgedFirst) return [paragraph(...say(REPORTS.skip, skip))];
      return [paragraph(...say(REPORTS.beginOrSkip, code(`${step.word} --begin`), skip))];
    },
    after({ number }) {
      const step = steps[number];
      return step && !reportNamesBranch(step) ? reportOf(step) : [];
    },
    last({ number }) {
      const step = steps[number];
      return step && reportNamesBranch(step) ? reportOf(step) : [];
    },
    choice({ number }, port) {
      const step = steps[number];
      // A question whose answer Runsheet sees gets no `--branch` notes. Runsheet's reply before it lists the branches.
      if (!step || !needsBranch(step) || isAnswerSeen(step)) return [];
      const exit = step.exits.find((one) => one.port === port);
      return exit ? say(REPORTS.choice, code(`--branch ${shellWord(exit.word)}`)) : [];
    },
  };
}
