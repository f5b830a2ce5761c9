import { batchableDecisionAfter, exitTowardsDecision } from '../engine/decisions.ts';
import type { AgentReport } from '../engine/events.ts';
import { isAutomatic, needsBranch, type RunExit, type RunMcpHook, type RunPlan, type RunStep } from '../engine/plan.ts';
import { UserError } from '../workflow/errors.ts';
import { closestName } from '../workflow/names.ts';

const MAX_LISTED_NAMES = 30;

/** A report as the agent types it. */
export interface StepArguments {
  /** The step's name, id or number. */
  node: string;
  /** The step's own, then those of the decisions that follow it. */
  branch?: string | string[];
  output?: string;
  /** A file that holds the output. `runsheet step` reads it before it passes the report on. */
  outputFile?: string;
  failed?: boolean;
  skip?: boolean;
  begin?: boolean;
  item?: string;
  visit?: string;
  execution?: string;
  /** As `NAME=VALUE`. */
  input: string[];
  pass: string[];
  fail: string[];
  reason?: string;
  wait?: boolean;
  cancel?: boolean;
  retry?: boolean;
  /** The id of a run that `run --resume` has set aside, for this session to continue. */
  resume?: string;
  /** The folder of the skill that carries the plan. */
  skill?: string;
}

/** Whether the report is about its step, and not a hook's verdict or a request to wait, cancel or retry. */
export function isPlainReport({ wait, cancel, retry, pass, fail }: StepArguments): boolean {
  const hasVerdict = pass.length > 0 || fail.length > 0;
  return !wait && !cancel && !retry && !hasVerdict;
}

/**
 * Finds the item whose `word` was typed, or throws. `otherKeys` are then tried in order, so that one item's name wins
 * over another's id. `kind` is what the error calls such an item.
 */
export function findByName<Item extends { word: string }>(
  items: Item[],
  typed: string,
  kind: string,
  otherKeys: (keyof Item)[] = [],
): Item {
  for (const key of ['word' as const, ...otherKeys]) {
    const item = items.find((one) => one[key] === typed);
    if (item) return item;
  }
  const words = items.map(({ word }) => word);
  const closest = closestName(typed, words);
  const choices = words.slice(0, MAX_LISTED_NAMES).join(', ') || '(none)';
  const hint = closest ? `Did you mean ${closest}?` : `Use one of: ${choices}.`;
  throw new UserError('invalid', `There is no ${kind} "${typed}". ${hint}`);
}

/** Parses `NAME=VALUE` pairs. Throws for a name that is not one of the plan's inputs. */
export function inputsOf({ inputs }: RunPlan, pairs: string[]): Map<string, string> {
  const knownInputs = inputs.map(({ name }) => ({ word: name }));
  const valueByName = new Map<string, string>();
  for (const pair of pairs) {
    const equalsAt = pair.indexOf('=');
    if (equalsAt === -1) throw new UserError('invalid', `Write an input as --input ${pair}='VALUE'.`);
    const input = findByName(knownInputs, pair.slice(0, equalsAt), 'input');
    valueByName.set(input.word, pair.slice(equalsAt + 1));
  }
  return valueByName;
}

/** The exit that a typed branch names. Case is ignored only if nothing matches exactly. */
export function exitOf({ exits }: RunStep, typed: string): RunExit {
  const isExact = exits.some(({ word, port, label }) => [word, port, label].includes(typed));
  const inOtherCase = exits.find(({ word }) => word.toLowerCase() === typed.toLowerCase());
  if (!isExact && inOtherCase) return inOtherCase;
  return findByName(exits, typed, 'branch', ['port', 'label']);
}

/** Whether the first `--branch` is the step's own, and not that of a decision which follows it. */
function isBranchOfStep(plan: RunPlan, step: RunStep, word: string): boolean {
  // A step with one exit needs no `--branch`, but the agent may still name that exit's port.
  if (needsBranch(step) || word === step.exits[0]?.port) return true;
  return !batchableDecisionAfter(plan, step, exitTowardsDecision(step));
}

/** The chain of decisions that follows a step's exit, each with the branch that the next of `words` names. */
function decisionsAfter(
  plan: RunPlan,
  step: RunStep,
  exit: RunExit | undefined,
  words: string[],
): AgentReport['decisions'] {
  const decisions: AgentReport['decisions'] = [];
  for (const word of words) {
    const previous = decisions.at(-1) ?? { step, exit };
    const decision = batchableDecisionAfter(plan, previous.step, previous.exit);
    if (!decision) {
      throw new UserError('invalid', `No decision follows this step, so leave out --branch ${word}.`);
    }
    decisions.push({ step: decision, exit: exitOf(decision, word) });
  }
  return decisions;
}

/** Assigns each `--branch` to its step: first the reported step, if that has a choice, then each batched decision. */
function branchesOf(
  plan: RunPlan,
  step: RunStep,
  words: string[],
  failed = false,
): Pick<AgentReport, 'exit' | 'decisions'> {
  // A step that has failed leaves by its failure exit, so it has no choice.
  if (failed) return { exit: undefined, decisions: decisionsAfter(plan, step, step.failure, words) };

  const [firstWord, ...otherWords] = words;
  if (firstWord !== undefined && isBranchOfStep(plan, step, firstWord)) {
    const exit = exitOf(step, firstWord);
    return { exit, decisions: decisionsAfter(plan, step, exit, otherWords) };
  }
  return { exit: undefined, decisions: decisionsAfter(plan, step, exitTowardsDecision(step), words) };
}

function parseNumber(flag: string, typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  if (/^\d+$/.test(typed)) return Number(typed);
  throw new UserError('invalid', `${flag} takes the number from Runsheet's last reply, and not "${typed}".`);
}

/** Looks up the report's step, branches, hooks and inputs in the plan. Throws for an unknown name. */
export function parseReport(plan: RunPlan, typed: StepArguments): AgentReport {
  const { node, branch = [], output, failed, skip, begin, reason, wait } = typed;
  const stepByNumber = /^\d+$/.test(node) ? plan.steps[Number(node)] : undefined;
  const step = stepByNumber ?? findByName(plan.steps, node, 'step', ['name', 'id']);
  const hookOf = (word: string): RunMcpHook => findByName(plan.hooks, word, 'hook', ['id', 'name']);
  const execution = parseNumber('--execution', typed.execution);
  const verdicts = [
    ...typed.fail.map((word) => ({ hook: hookOf(word), passes: false, execution, reason })),
    ...typed.pass.map((word) => ({ hook: hookOf(word), passes: true, execution })),
  ];
  // Runsheet chooses the port of an automatic step, whatever the agent says.
  const branches = isAutomatic(step) ? {} : branchesOf(plan, step, [branch].flat(), failed);
  return {
    step,
    ...branches,
    inputs: inputsOf(plan, typed.input),
    item: parseNumber('--item', typed.item),
    visit: parseNumber('--visit', typed.visit),
    // With `--fail`, the reason belongs to the hook's verdict above, and not to the step.
    reason: typed.fail.length > 0 ? undefined : reason,
    output,
    failed,
    skip,
    begin,
    verdicts,
    wait,
  };
}

/** Throws if the report lacks a `needed` input: a required one with no default, which Runsheet itself uses. */
export function assertInputs({ inputs }: RunPlan, { inputs: given }: AgentReport): void {
  const missing = inputs.filter(({ name, needed }) => needed && !given?.has(name));
  if (missing.length === 0) return;
  const flags = missing.map(({ name }) => `--input ${name}='VALUE'`).join(' ');
  throw new UserError(
    'invalid',
    `The run needs an input. Report the start again with ${flags}; ask the user if necessary.`,
  );
}
