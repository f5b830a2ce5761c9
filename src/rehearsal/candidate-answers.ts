// The inputs and answers that the search for scenarios tries.
import { hasCondition, hasFailurePath, needsBranch, type RunPlan, type RunStep } from '../engine/plan.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { patched, recordOf } from '../workflow/values.ts';
import { type Answer, defaultOutput, type PendingStep } from './answers.ts';
import { branchName } from './names.ts';
import { EVERY_ITEM, SAMPLE_TEXT, type ValueToVary } from './rule-values.ts';
import type { Inputs } from './simulation.ts';

/** If the values of one answer have more combinations than this, they are varied one at a time. */
const MAX_COMBINATIONS = 1024;

/** Returns a copy of `container` with `value` at `path`. */
function withValue(container: unknown, [key, ...rest]: ValueToVary['path'], value: unknown): unknown {
  if (key === undefined) return value;
  if (key === EVERY_ITEM) {
    return Array.isArray(container) ? container.map((item) => withValue(item, rest, value)) : container;
  }
  const record = recordOf(container);
  return { ...record, [key]: withValue(record[key], rest, value) };
}

function allCombinations(base: unknown, valuesToVary: ValueToVary[]): unknown[] {
  let combinations = [base];
  for (const { path, candidates } of valuesToVary) {
    combinations = combinations.flatMap((partial) => candidates.map((value) => withValue(partial, path, value)));
  }
  return combinations;
}

/** Sets every value to its first or last candidate, and then changes one value at a time. */
function singleChanges(base: unknown, valuesToVary: ValueToVary[], startWith: 'first' | 'last'): unknown[] {
  const index = startWith === 'first' ? 0 : -1;
  const fixed = valuesToVary.map((toVary) => ({ ...toVary, candidates: [toVary.candidates.at(index)] }));
  return valuesToVary.flatMap((toVary, position) => allCombinations(base, fixed.with(position, toVary)));
}

/** Returns copies of `base` with different candidates for `valuesToVary`. */
function variationsOf<Base>(base: Base, valuesToVary: ValueToVary[]): Base[] {
  const count = valuesToVary.reduce((product, { candidates }) => product * candidates.length, 1);
  // Changing one value at a time saves nothing if there is only one.
  if (count <= MAX_COMBINATIONS || valuesToVary.length === 1) return allCombinations(base, valuesToVary) as Base[];
  // There are too many combinations, so one value is changed at a time. That is done twice: with the other values at
  // their first candidates, which the rules name, and at their last ones, which they usually do not.
  return [...singleChanges(base, valuesToVary, 'first'), ...singleChanges(base, valuesToVary, 'last')] as Base[];
}

/** The sets of inputs to try. An input that is not varied and has no default gets a sample text. */
export function candidateInputs(plan: RunPlan, valuesToVary: ValueToVary[]): Inputs[] {
  const withoutDefault = plan.inputs.filter((input) => input.default === undefined);
  const sampleInputs = Object.fromEntries(withoutDefault.map(({ name }) => [name, SAMPLE_TEXT]));
  return variationsOf(sampleInputs, valuesToVary);
}

function branchAnswers(step: RunStep): Answer[] {
  return step.exits.map((exit) => {
    const branch = branchName(step.exits, exit);
    // If a rule reads the result of a decision, the result has to agree with the branch.
    return step.needsOutput && !step.asksUser ? { branch, output: exit.label } : { branch };
  });
}

function successAnswers(step: RunStep, valuesToVary: ValueToVary[]): Answer[] {
  // A command that succeeds always has the exit code 0.
  const settable = valuesToVary.filter(({ path }) => path[0] !== 'exitCode');
  const setsFields = step.outputs && settable.some(({ path }) => path[0] === 'output');
  // A result needs all of its fields, so those that are not varied keep their default values.
  const base: Answer = setsFields ? { output: defaultOutput(step) } : {};
  return variationsOf(base, settable);
}

/** A failed step has no result fields. A failed command has an exit code and output, and any other step a reason. */
function failureAnswers(step: RunStep, valuesToVary: ValueToVary[]): Answer[] {
  // A for-each's output is its list. Varying it here would turn the list into the reason for the failure.
  if (step.forEach) return [{ failed: true }];
  // This keeps a path such as `['exitCode']`, and drops one into the result, such as `['output', 'score']`.
  const settable = valuesToVary.filter(({ path }) => path.length === 1);
  const answers = variationsOf<Answer>({ failed: true }, settable);
  if (step.command) {
    // `failed` implies the exit code 1, so the answer leaves that code out.
    return answers.map((answer) => (answer.exitCode === 1 ? patched(answer, { exitCode: undefined }) : answer));
  }
  return answers.map(({ output }) =>
    output === undefined ? { failed: true } : { failed: true, reason: asText(output) },
  );
}

/** The answers to try at a step. `valuesToVary` are the parts of its answer on which the run's path depends. */
export function candidateAnswers({ kind, step }: PendingStep, valuesToVary: ValueToVary[]): Answer[] {
  // If Runsheet acts when a step begins, the agent is first asked separately whether its condition holds.
  if (kind === 'condition') return [{}, { skipped: true }];
  const successes = needsBranch(step) ? branchAnswers(step) : successAnswers(step, valuesToVary);
  const failures = hasFailurePath(step) ? failureAnswers(step, valuesToVary) : [];
  const wasConditionAskedSeparately = step.onlyIf?.judgedFirst;
  const skips = hasCondition(step) && !wasConditionAskedSeparately ? [{ skipped: true }] : [];
  return [...successes, ...failures, ...skips];
}
