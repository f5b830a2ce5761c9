import { UserError } from '../workflow/errors.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { parseKeepingDigits } from '../workflow/numbers.ts';
import { CHOSEN, OUTCOME } from '../workflow/results.ts';
import { fillVariables, type Variable, wholeVariable } from '../workflow/variables.ts';
import { chosenOptions } from './chosen-options.ts';
import type { HookOutcome } from './events.ts';
import { hasStoredStderr, outcomeName } from './outcomes.ts';
import type { RunStep } from './plan.ts';
import { type Environment, type PlannedRun, stepOf } from './run.ts';
import type { Queue } from './tasks.ts';

export type Lookup = (variable: Variable) => unknown;

/** Parses text that holds a JSON object or list. Any other value is returned unchanged. */
export function parseIfJson(value: unknown): unknown {
  try {
    return typeof value === 'string' && /^\s*[[{]/.test(value) ? parseKeepingDigits(value) : value;
  } catch {
    return value;
  }
}

/** Reads only a value's own keys, so that a name such as `constructor` finds nothing. */
const member = (parent: unknown, key: string): unknown =>
  typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined;

const fieldOf = (value: unknown, keys: string[]): unknown =>
  keys.reduce((parent, key) => member(parseIfJson(parent), key), value);

/** `{{result}}`, or the field of it that `keys` lead to. */
export const resultAt = (outcome: Pick<HookOutcome, 'result' | 'data'> | undefined, keys: string[]): unknown =>
  keys.length === 0 ? outcome?.result : (fieldOf(outcome?.data, keys) ?? fieldOf(outcome?.result, keys));

/** What a hook's variables may use besides the run. `outcome` is that of its own call. */
interface HookContext {
  queue?: Queue;
  nodeId?: string;
  outcome?: HookOutcome;
}

type RunInEnvironment = PlannedRun & { environment: Environment };

/**
 * Returns a function that looks up the run's variables. It throws for a missing value, unless the variable is optional.
 */
export function lookupIn(run: RunInEnvironment, hookContext: HookContext = {}): Lookup {
  return (variable) => {
    const value = findValue(run, hookContext, variable);
    if (value !== undefined) return value;
    if (variable.optional) return '';
    throw new UserError('failed', `${variable.raw} has no value. ${remedyFor(run, hookContext, variable)}`);
  };
}

function findValue(run: RunInEnvironment, hookContext: HookContext, variable: Variable): unknown {
  const { plan, values, environment } = run;
  const { scope, name, path } = variable;
  if (scope === 'inputs') return values[path] ?? plan.inputs.find((input) => input.name === name)?.default;
  if (scope === 'steps') return findStepResult(run, variable);
  if (scope === 'files') {
    const file = member(plan.files, name);
    // A simulated run has no folder, so the path stays relative there.
    return file && environment.root ? `${environment.root}/${file}` : file;
  }
  return findBuiltIn(run, hookContext, path);
}

/**
 * Looks up a step's result or one of its fields. Runsheet works out `outcome` and `chosen` itself, if the plan lists
 * them as implicit fields of the step. For a skipped step, the result and its other fields are empty text.
 */
function findStepResult(run: RunInEnvironment, variable: Variable): unknown {
  const { name, field } = variable;
  // A step that can never run, such as a disabled one, is in the plan only by its name in `alwaysSkipped`.
  if (field === OUTCOME && run.plan.alwaysSkipped?.includes(name)) return 'skipped';
  const outcome = run.values[outcomeName(name)];
  // A step that the run has not come to counts as skipped too.
  if (field === OUTCOME && stepWithImplicitField(run, name, OUTCOME)) return outcome ?? 'skipped';
  if (field === CHOSEN) {
    const question = stepWithImplicitField(run, name, CHOSEN);
    if (question) return findChosenOptions(run, question);
  }
  return outcome === 'skipped' ? '' : findStoredResult(run, variable);
}

/** The step of this name, if Runsheet works out this field for it. Otherwise the field is read from its result. */
function stepWithImplicitField({ plan }: PlannedRun, name: string, field: string): RunStep | undefined {
  const step = plan.steps.find((one) => one.name === name);
  return step?.implicitFields?.includes(field) ? step : undefined;
}

function findChosenOptions(run: RunInEnvironment, { name, options = [] }: RunStep): string[] | undefined {
  const answer = run.values[`steps.${name}`];
  if (answer === undefined) return undefined;
  const lookup = lookupIn(run);
  // A `chosen` variable inside a label is left empty, because looking it up could call this function again without end.
  const inLabel: Lookup = (variable) => (variable.field === CHOSEN ? '' : lookup({ ...variable, optional: true }));
  const labels = options.map((label) => fillText(label, inLabel));
  return chosenOptions(labels, parseIfJson(answer));
}

/** Reads a step's result, or a field of it, from the run's values. The field may be nested, as in `item.title`. */
function findStoredResult({ values }: PlannedRun, { name, field, path }: Variable): unknown {
  const storedUnderPath = values[path];
  const wantsWholeResult = field === undefined;
  if (wantsWholeResult || storedUnderPath !== undefined) return storedUnderPath;
  const [first = '', ...deeper] = field.split('.');
  // Fields such as `item` and `stderr` are stored beside the step's result, and not in it.
  const separateField = values[`steps.${name}.${first}`];
  if (separateField !== undefined) return fieldOf(separateField, deeper);
  return fieldOf(values[`steps.${name}`], [first, ...deeper]);
}

/** Looks up a variable that Runsheet itself provides. */
function findBuiltIn({ plan, values, environment }: RunInEnvironment, hookContext: HookContext, path: string): unknown {
  const { queue, nodeId = '', outcome } = hookContext;
  if (path === 'workflow.name') return plan.workflow.name;
  // A hook may be attached to a group instead of a step. `plan.groups` has the groups' titles.
  if (path === 'step.name') return stepOf(plan, nodeId)?.name ?? plan.groups[nodeId];
  if (path === 'timestamp') return environment.now;
  if (path === 'git.user') return environment.git('user');
  if (path === 'git.branch') return environment.git('branch');
  if (path === 'tool.name') return queue?.tool;
  const [head, ...keys] = path.split('.');
  if (head === 'result') return resultAt(outcome, keys);
  if (head !== 'tool' || !queue) return undefined;
  // The `input` and `output` of the tool call that triggered the hook are stored under the id of the hook's queue.
  const toolCall = values[queue.id];
  return keys.reduce(member, toolCall);
}

/** Says why a variable has no value, or what to do about it. */
function remedyFor(run: PlannedRun, hookContext: HookContext, variable: Variable): string {
  const { scope, name } = variable;
  if (scope === 'inputs') return 'Give that input when you start the workflow, or give it a default.';
  if (scope === 'files') return 'Attach that file, and export again.';
  if (scope === 'steps') return remedyForStepResult(run, hookContext, variable);
  if (name === 'git.branch') return 'Run the workflow in a git repository, with git on the PATH.';
  if (name === 'git.user') return 'Set one with git config user.name.';
  if (/^result\b/.test(name)) return "The tool's result has no such field.";
  const tool = hookContext.queue?.tool;
  if (!tool) return 'Runsheet knows no such variable here.';
  return `This call to ${tool} has no such field. Narrow the hook's tool pattern.`;
}

function remedyForStepResult({ values }: PlannedRun, { queue }: HookContext, { name, path }: Variable): string {
  const hasRunCommand = hasStoredStderr(values, name);
  if (hasRunCommand && path === `steps.${name}.exitCode`) {
    return `That command timed out, was killed or could not start. To allow for that, write {{${path}?}}.`;
  }
  // While a for-each is under way, its current item stands for its result.
  const result = values[`steps.${name}`] ?? values[`steps.${name}.item`];
  if (result !== undefined) return 'That result has no such field.';
  const isInHook = queue !== undefined;
  const remedy = isInHook ? 'Move the hook after it' : 'Use it later';
  return `That step has not run on this path, or gave no result. ${remedy}, or write {{${path}?}}.`;
}

export const fillText = (text: string, lookup: Lookup): string =>
  fillVariables(text, (variable) => asText(lookup(variable)));

/** A variable that is the whole text keeps its type. */
export function valueOfText(text: string, lookup: Lookup): unknown {
  const whole = wholeVariable(text.trim());
  return whole ? lookup(whole) : fillText(text, lookup);
}
