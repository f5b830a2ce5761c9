import { messageOf } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { groupBy } from '../workflow/values.ts';
import type { CommandOutcome } from './events.ts';
import { itemNames, redoItems } from './for-each.ts';
import type { RunCommand, RunStep } from './plan.ts';
import { resultWith } from './results.ts';
import { type Draft, endRun, type PlannedRun, roundsAround, stepOf } from './run.ts';
import type { Task } from './state.ts';
import { type Ending, failRunAt, failStep, finishStep, holdStep } from './steps.ts';
import { filledIn, lookupIn } from './variables.ts';

/** A command that is due. The caller is to run it, and to answer with `commandEnded`, however much later. */
export interface CommandOrder extends RunCommand {
  /** No other order of the run has it. */
  number: number;
  step: RunStep;
  /** With its variables filled in. */
  env: Record<string, string>;
}

export function commandsInHand({ plan, record, progress, values }: PlannedRun): CommandOrder[] {
  return (isLive(record) ? (progress.begun ?? []) : []).flatMap(({ step: id, command: number }) => {
    const step = stepOf(plan, id);
    const env = (values[`env-${id}`] ?? {}) as Record<string, string>;
    return step?.command && number !== undefined ? [{ ...step.command, number, step, env }] : [];
  });
}

export function orderCommand(run: Draft, step: RunStep, { env = {} }: RunCommand): Task[] {
  const lookup = lookupIn(run);
  try {
    const filled = Object.entries(env).map(([name, text]) => [name, filledIn(text, lookup)]);
    if (filled.length > 0) run.values = { ...run.values, [`env-${step.id}`]: Object.fromEntries(filled) };
  } catch (error) {
    return failRunAt(run, step, { by: 'runsheet', reason: messageOf(error) });
  }
  return holdCommand(run, step);
}

export function holdCommand(run: Draft, step: RunStep): [] {
  run.progress.commands = (run.progress.commands ?? 0) + 1;
  return holdStep(run, step, run.progress.commands);
}

/** Only the outcome chooses the port. An answer to an order that is no longer due changes nothing. */
export function endCommand(run: Draft, number: number, outcome: CommandOutcome): Task[] {
  const step = commandsInHand(run).find((order) => order.number === number)?.step;
  if (!step) return [];
  const { exitCode, refusal } = outcome;
  if (refusal) return failRunAt(run, step, { by: 'runsheet', reason: refusal });
  const [stdout, stderr] = [outcome.stdout.trimEnd(), outcome.stderr.trimEnd()];
  const output = [stdout, stderr].filter(Boolean).join('\n');
  const ending: Ending = { by: 'runsheet', exitCode, output, value: stdout };
  ending.reason = outcome.error ?? (exitCode === 0 ? undefined : `It exited with code ${exitCode}.`);
  try {
    if (step.outputs) ending.value = resultWith(step.outputs, stdout);
  } catch (error) {
    ending.reason ??= `Its output does not fit. ${messageOf(error)}`;
  }
  run.values = { ...run.values, [`steps.${step.name}.stderr`]: stderr, [`steps.${step.name}.exitCode`]: exitCode };
  run.progress.refusals = 0;
  if (step.command?.required) noteRequired(run, step, ending.reason === undefined);
  return ending.reason === undefined ? finishStep(run, step, step.exits[0], ending) : failStep(run, step, ending);
}

/** Between the item of an outer for-each and that of an inner one. */
const WITHIN = ' > ';

/** A pass makes up only for a failure on the same item. */
function noteRequired(run: Draft, { id }: RunStep, passed: boolean): void {
  const item = roundsAround(run, id)
    .map((round) => itemNames(run, round.step)[round.item])
    .join(WITHIN);
  const others = run.progress.unpassed?.filter((one) => one.step !== id || one.item !== item) ?? [];
  run.progress.unpassed = passed ? others : [...others, { step: id, item }];
}

/** Fails a run that would complete while a required command has not passed. Gives the tasks that try it again. */
export function failIfUnpassed(run: Draft): Task[] | undefined {
  const { unpassed = [] } = run.progress;
  const [first] = unpassed;
  if (!first) return undefined;
  const outermost = (id: string): string => run.plan.steps.find(({ forEach }) => forEach?.body.includes(id))?.id ?? id;
  const tasks = [...groupBy(unpassed, ({ step }) => outermost(step))].map(([id, failures]): Task | undefined => {
    if (failures[0]?.step === id) return { do: 'begin', nodeId: id };
    const names = itemNames(run, id);
    const places = failures.map(({ item }) => names.findIndex((name) => (item + WITHIN).startsWith(name + WITHIN)));
    // The for-each may have gone through another list since.
    return places.includes(-1) ? undefined : redoItems(run, id, [...new Set(places)]);
  });
  const title = stepOf(run.plan, first.step)?.title;
  const item = first.item && ` on item ${first.item}`;
  const reason = `The required command "${title}" failed${item}, and has not passed since.`;
  endRun(run, 'failed', reason, !tasks.includes(undefined));
  return tasks.filter((task) => task !== undefined);
}
