// Checks that a scenario fits its workflow, before it is run.
import { hasCondition, hasOutsideOutcome, isAutomatic, needsBranch, type RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { closestName } from '../workflow/names.ts';
import { isRecord } from '../workflow/values.ts';
import { isSingleChoice } from './answers.ts';
import { branchName, findBranch, findHook, hookName } from './names.ts';
import type { PreparedWorkflow } from './prepare.ts';
import type { KeyPath, Scenario, Visit } from './scenario.ts';

const MAX_NAMES_LISTED = 30;

export interface ScenarioError {
  message: string;
  keyPath: KeyPath;
}

export function unknownNameMessage(kind: string, name: string, knownNames: string[]): string {
  const problem = `There is no ${kind} "${name}".`;
  const closest = closestName(name, knownNames);
  if (closest) return `${problem} Did you mean "${closest}"?`;
  if (knownNames.length === 0) return `${problem} Remove it.`;
  return `${problem} Use one of: ${knownNames.slice(0, MAX_NAMES_LISTED).join(', ')}.`;
}

function unknownStepMessage({ workflow, stepIds }: PreparedWorkflow, name: string): string {
  const isOtherNode = workflow.nodes.some((node) => node.name === name);
  if (isOtherNode) return `"${name}" does no work, so a scenario does not name it. Remove it.`;
  return unknownNameMessage('step', name, [...stepIds.keys()]);
}

/** Returns the first error in a scenario. A disabled step or hook may still be named. */
export function checkScenario(prepared: PreparedWorkflow, scenario: Scenario): ScenarioError | undefined {
  return (
    checkInputs(prepared, scenario) ??
    checkSteps(prepared, scenario) ??
    checkHooks(prepared, scenario) ??
    checkExpectedPath(prepared, scenario)
  );
}

function checkInputs({ plan }: PreparedWorkflow, { inputs = {} }: Scenario): ScenarioError | undefined {
  const inputNames = plan.inputs.map(({ name }) => name);
  const unknown = Object.keys(inputs).find((name) => !inputNames.includes(name));
  if (unknown === undefined) return undefined;
  return { message: unknownNameMessage('input', unknown, inputNames), keyPath: ['inputs', unknown] };
}

function checkSteps(prepared: PreparedWorkflow, { steps = {} }: Scenario): ScenarioError | undefined {
  const { plan, stepIds } = prepared;
  for (const [name, visits] of Object.entries(steps)) {
    if (!stepIds.has(name)) return { message: unknownStepMessage(prepared, name), keyPath: ['steps', name] };
    const step = stepOf(plan, stepIds.get(name));
    // A disabled step is not in the plan.
    if (!step) continue;
    for (const [index, visit] of visits.entries()) {
      const message = checkVisit(step, visit);
      if (message) return { message, keyPath: ['steps', name, index] };
    }
  }
  return undefined;
}

function checkHooks({ workflow }: PreparedWorkflow, { hooks = {} }: Scenario): ScenarioError | undefined {
  const unknown = Object.keys(hooks).find((name) => !findHook(workflow, name));
  if (unknown === undefined) return undefined;
  const hookNames = workflow.mcpHooks?.map((hook) => hookName(workflow.mcpHooks, hook)) ?? [];
  return { message: unknownNameMessage('hook', unknown, hookNames), keyPath: ['hooks', unknown] };
}

function checkExpectedPath(prepared: PreparedWorkflow, { expect = {} }: Scenario): ScenarioError | undefined {
  for (const [index, name] of (expect.path ?? []).entries()) {
    if (prepared.stepIds.has(name)) continue;
    return { message: unknownStepMessage(prepared, name), keyPath: ['expect', 'path', index] };
  }
  return undefined;
}

/** Says why a scenario's entry does not fit its step, if it does not. */
function checkVisit(step: RunStep, visit: Visit): string | undefined {
  if (visit.skipped) return checkSkip(step, visit);
  const givesAnswer = Object.keys(visit).length > 0;
  if (step.call && givesAnswer) {
    return `This scenario names steps inside "${step.name}", so it cannot also answer it as one step. Remove one or the other.`;
  }
  if (step.command) return checkExitCode(step, visit) ?? checkBranch(step, visit);
  if (isAutomatic(step) && !hasOutsideOutcome(step) && givesAnswer) {
    return `Runsheet does "${step.name}" itself, from the values that it reads. Give those values instead of this entry.`;
  }
  if (visit.exitCode !== undefined || visit.stderr !== undefined) {
    return `"${step.name}" is not a command. Use "failed" and "output".`;
  }
  return checkFields(step, visit) ?? checkBranch(step, visit);
}

function checkSkip(step: RunStep, visit: Visit): string | undefined {
  const { name, onlyIf } = step;
  if (onlyIf?.rule) return `A rule decides whether "${name}" is skipped. Give the values that it reads instead.`;
  if (!hasCondition(step)) return `"${name}" has no condition, so it is never skipped. Remove "skipped".`;
  const uselessKey = Object.keys(visit).find((key) => key !== 'skipped' && key !== 'reason');
  if (!uselessKey) return undefined;
  return `"${name}" is skipped on this visit, so "${uselessKey}" has no effect. Remove one of them.`;
}

function checkExitCode({ name }: RunStep, { failed, exitCode }: Visit): string | undefined {
  if (failed === undefined || exitCode === undefined) return undefined;
  const isFailureCode = exitCode !== 0;
  if (failed === isFailureCode) return undefined;
  return `"failed: ${failed}" and "exitCode: ${exitCode}" disagree for "${name}". Remove one of them.`;
}

/**
 * Reports a result field whose name is probably misspelled. A run accepts extra fields, so an unknown name is an error
 * only if a declared field is missing too.
 */
function checkFields({ outputs = [] }: RunStep, { output, failed }: Visit): string | undefined {
  if (failed || !isRecord(output)) return undefined;
  const fieldNames = outputs.map(({ name }) => name);
  const extra = Object.keys(output).find((key) => !fieldNames.includes(key));
  const missing = fieldNames.filter((name) => !Object.hasOwn(output, name));
  return extra !== undefined && missing.length > 0 ? unknownNameMessage('result field', extra, missing) : undefined;
}

function checkBranch(step: RunStep, { branch, output }: Visit): string | undefined {
  const { name, exits } = step;
  if (branch === undefined) return undefined;
  if (!needsBranch(step)) return `"${name}" has no branches. Remove "branch", or use "failed" for its failure path.`;
  const exit = findBranch(step, branch);
  if (!exit) {
    const branchNames = exits.map((other) => branchName(exits, other));
    return unknownNameMessage('branch', branch, branchNames);
  }
  // At a single-choice question, `output` also names the chosen option, so it must agree with `branch`.
  if (!isSingleChoice(step) || output === undefined) return undefined;
  const answer = asText(output);
  if (answer === exit.label || findBranch(step, answer) === exit) return undefined;
  return `The answer to "${name}" is the branch "${branch}", but "output" says "${answer}". Remove "output".`;
}
