// The inputs and answers that the search for scenarios tries.
import { hasCondition, hasFailurePath, needsBranch, type RunPlan, type RunStep } from '../engine/plan.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { patched, recordOf } from '../workflow/values.ts';
import { type Answer, defaultOutput, type PendingStep } from './answers.ts';
import { branchName } from './names.ts';
import { EVERY_ITEM, SAMPLE_TEXT, type ValueSlot } from './rule-values.ts';
import type { Inputs } from './simulation.ts';

/** If the values of one answer have more combinations than this, they are varied one at a time. */
const MAX_COMBINATIONS = 1024;

/** Returns a copy of `container` with `value` at `path`. */
function withValue(container: unknown, [key, ...rest]: ValueSlot['path'], value: unknown): unknown {
  if (key === undefined) return value;
  if (key === EVERY_ITEM) {
    return Array.isArray(container) ? container.map((item) => withValue(item, rest, value)) : container;
  }
  const record = recordOf(container);
  return { ...record, [key]: withValue(record[key], rest, value) };
}

function allCombinations(base: unknown, slots: ValueSlot[]): unknown[] {
  let combinations = [base];
  for (const { path, candidates } of slots) {
    combinations = combinations.flatMap((partial) => candidates.map((value) => withValue(partial, path, value)));
  }
  return combinations;
}

/** Sets every slot to its first or last candidate, and then changes one slot at a time. */
function singleChanges(base: unknown, slots: ValueSlot[], startWith: 'first' | 'last'): unknown[] {
  const index = startWith === 'first' ? 0 : -1;
  const fixed = slots.map((slot) => ({ ...slot, candidates: [slot.candidates.at(index)] }));
  return slots.flatMap((slot, position) => allCombinations(base, fixed.with(position, slot)));
}

/** Returns copies of `base` with the slots filled in different ways. */
function variationsOf<Base>(base: Base, slots: ValueSlot[]): Base[] {
  const count = slots.reduce((product, { candidates }) => product * candidates.length, 1);
  // Changing one slot at a time saves nothing if there is only one.
  if (count <= MAX_COMBINATIONS || slots.length === 1) return allCombinations(base, slots) as Base[];
  // There are too many combinations, so one slot is changed at a time. That is done twice: with the other slots at
  // their first candidates, which the rules name, and at their last ones, which they usually do not.
  return [...singleChanges(base, slots, 'first'), ...singleChanges(base, slots, 'last')] as Base[];
}

/** The sets of inputs to try. `slots` are those of the inputs. Any other input without a default gets a sample text. */
export function candidateInputs(plan: RunPlan, slots: ValueSlot[]): Inputs[] {
  const withoutDefault = plan.inputs.filter((input) => input.default === undefined);
  const sampleInputs = Object.fromEntries(withoutDefault.map(({ name }) => [name, SAMPLE_TEXT]));
  return variationsOf(sampleInputs, slots);
}

function branchAnswers(step: RunStep): Answer[] {
  return step.exits.map((exit) => {
    const branch = branchName(step.exits, exit);
    // If a rule reads the result of a decision, the result has to agree with the branch.
    return step.needsOutput && !step.asksUser ? { branch, output: exit.label } : { branch };
  });
}

function successAnswers(step: RunStep, slots: ValueSlot[]): Answer[] {
  // A command that succeeds always has the exit code 0.
  const settable = slots.filter(({ path }) => path[0] !== 'exitCode');
  const setsFields = step.outputs && settable.some(({ path }) => path[0] === 'output');
  // A result needs all of its fields, so those that no slot sets keep their default values.
  const base: Answer = setsFields ? { output: defaultOutput(step) } : {};
  return variationsOf(base, settable);
}

/** A failed step has no result fields. A failed command has an exit code and output, and any other step a reason. */
function failureAnswers(step: RunStep, slots: ValueSlot[]): Answer[] {
  // The slots of a for-each hold its list, which is no reason for a failure.
  if (step.forEach) return [{ failed: true }];
  const isInsideResult = ({ path }: ValueSlot): boolean => path.length > 1;
  const settable = slots.filter((slot) => !isInsideResult(slot));
  const answers = variationsOf<Answer>({ failed: true }, settable);
  if (step.command) {
    // `failed` implies the exit code 1, so the answer leaves that code out.
    return answers.map((answer) => (answer.exitCode === 1 ? patched(answer, { exitCode: undefined }) : answer));
  }
  return answers.map(({ output }) =>
    output === undefined ? { failed: true } : { failed: true, reason: asText(output) },
  );
}

/** `slots` are those whose source is this step. */
export function candidateAnswers({ kind, step }: PendingStep, slots: ValueSlot[]): Answer[] {
  if (kind === 'condition') return [{}, { skipped: true }];
  const successes = needsBranch(step) ? branchAnswers(step) : successAnswers(step, slots);
  const failures = hasFailurePath(step) ? failureAnswers(step, slots) : [];
  // A step that is `judgedFirst` was already offered the skip, when it was pending as a `condition`.
  const skips = hasCondition(step) && !step.onlyIf?.judgedFirst ? [{ skipped: true }] : [];
  return [...successes, ...failures, ...skips];
}
