// When the agent makes a detailed step's call, Runsheet sees the call and its result, so the step needs no report.
import { messageOf } from '../workflow/errors.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { isRecord, isSameJson } from '../workflow/values.ts';
import { fillVariables, type Variable, wholeVariable } from '../workflow/variables.ts';
import type { AgentReport, ToolCall } from './events.ts';
import type { RunStep } from './plan.ts';
import { parseToolResult } from './results.ts';
import { hasStarted, type RunDraft, waitingHooks } from './run.ts';
import { reportableSteps } from './straight-runs.ts';
import { lookupIn } from './variables.ts';
import { fitsWithGaps, GAP } from './wildcards.ts';

/** Returns undefined for a value that only the agent knows. Any value may then stand in its place. */
type KnownValue = (variable: Variable) => unknown;

function knownValues(run: RunDraft): KnownValue {
  const lookup = lookupIn(run);
  return (variable) => {
    // Only inputs and step results are compared. An attached file's path, for example, can be spelled in several ways.
    if (variable.scope !== 'inputs' && variable.scope !== 'steps') return undefined;
    // A missing optional variable would be looked up as '', which is a known value. So it is looked up as a required
    // one, for which `lookup` throws if the run has no value.
    try {
      return lookup({ ...variable, optional: false });
    } catch {
      return undefined;
    }
  };
}

/** Parses text that holds any JSON, even a number, a boolean or null. Any other value is returned unchanged. */
function parseAnyJson(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** Whether the agent's value `given` is the author's text `written`, with its variables filled in. */
function fitsText(written: string, given: unknown, known: KnownValue): boolean {
  const whole = wholeVariable(written);
  if (whole) {
    const value = known(whole);
    // Runsheet does not know this value, so any value fits. It may be left out only if the variable is optional.
    if (value === undefined) return given !== undefined || whole.optional === true;
    // A variable takes the type of its field, so the input "5" may arrive as the number 5.
    return isSameJson(parseAnyJson(value), parseAnyJson(given));
  }
  // Each unknown value leaves a gap in the pattern, and any text fits a gap.
  const pattern = fillVariables(written, (variable) => asText(known(variable) ?? GAP));
  return typeof given === 'string' && fitsWithGaps(pattern, given);
}

/**
 * Whether the agent's object has the author's entries and no others. A written key may hold variables too. An entry
 * that the agent has left out is compared as undefined, which fits only an optional variable that has no known value.
 */
function fitsObject(written: Record<string, unknown>, given: Record<string, unknown>, known: KnownValue): boolean {
  const unmatchedKeys = new Set(Object.keys(given));
  for (const [writtenKey, value] of Object.entries(written)) {
    const hasKey = unmatchedKeys.has(writtenKey);
    const key = hasKey ? writtenKey : [...unmatchedKeys].find((one) => fitsText(writtenKey, one, known));
    if (!fits(value, key === undefined ? undefined : given[key], known)) return false;
    if (key !== undefined) unmatchedKeys.delete(key);
  }
  return unmatchedKeys.size === 0;
}

/** Whether `given` is what the author wrote, with its variables filled in. */
function fits(written: unknown, given: unknown, known: KnownValue): boolean {
  if (typeof written === 'string') return fitsText(written, given, known);
  if (isRecord(written)) return isRecord(given) && fitsObject(written, given, known);
  if (!Array.isArray(written)) return written === given;
  // The given list may be shorter, because optional variables at its end may be left out.
  if (!Array.isArray(given) || given.length > written.length) return false;
  return written.every((item, index) => fits(item, given[index], known));
}

/** What a tool call means for the current steps. No field is set if it is no step's call. */
interface CallMeaning {
  /** The report that the call stands for. */
  report?: AgentReport;
  /** Why the call does not count, although it is to a step's tool. */
  refusal?: string;
}

function notCounted({ title }: RunStep, cause: string): CallMeaning {
  return { refusal: `This call does not count as "${title}". ${cause}` };
}

/** Adds the call's result to the report. `result` is undefined if the agent's program has cut it short. */
function withResult(report: AgentReport, result: string | undefined): CallMeaning {
  if (result === undefined) return withoutResult(report, 'The result was too long for Runsheet to see.');
  const { outputs } = report.step;
  try {
    const output = outputs ? JSON.stringify(parseToolResult(outputs, { result })) : result;
    return { report: { ...report, output } };
  } catch (error) {
    return withoutResult(report, `The result does not have the step's fields: ${messageOf(error)}`);
  }
}

/** A call whose result cannot be read still counts as the report, unless the run needs that result. */
function withoutResult(report: AgentReport, problem: string): CallMeaning {
  const { step } = report;
  if (!step.needsOutput) return { report };
  return notCounted(step, `${problem} Do not call the tool again. Run the report below, with what the result says.`);
}

/** Turns the agent's tool call into the report of the step that asks for it. `error` is given if the call failed. */
export function reportFromToolCall(run: RunDraft, call: ToolCall, error?: string): CallMeaning {
  // The agent's adapter leaves this out for a call that must not end a step, such as a sub-agent's.
  const mayCountAsReport = call.asReport !== undefined;
  if (!mayCountAsReport || !hasStarted(run) || waitingHooks(run).length > 0) return {};
  const steps = reportableSteps(run).filter(({ agentCall }) => agentCall?.tool === call.tool);
  const [first] = steps;
  if (!first) return {};

  const step = steps.find(({ agentCall }) => fits(agentCall?.arguments, call.input ?? {}, knownValues(run)));
  // If the arguments fit none of these steps, the refusal names the first of them.
  if (!step) return notCounted(first, "Its arguments differ from the step's. Call the tool with exactly those.");
  const report: AgentReport = { step, seen: true };
  if (error !== undefined) return { report: { ...report, failed: true, reason: error } };
  return withResult(report, call.asReport?.result);
}
