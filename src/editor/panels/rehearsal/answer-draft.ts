import { parseItems, parseToolResult, type ToolReply } from '../../../engine/results.ts';
import { parseIfJson } from '../../../engine/variables.ts';
import { type Answer, defaultOutput, isSingleChoice, type Pending } from '../../../rehearsal/answers.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { asText } from '../../../workflow/mcp/arguments/fill.ts';
import type { WorkflowNode } from '../../../workflow/node.ts';
import { exactNumber } from '../../../workflow/numbers.ts';
import type { Output } from '../../../workflow/results.ts';
import { isRecord, patched, recordOf } from '../../../workflow/values.ts';

/** An answer that is still being typed. Any value in it may be the raw text of its field. */
export interface AnswerDraft extends Omit<Answer, 'exitCode'> {
  exitCode?: number | string;
  /** It came from "Run for real", or from the step's sample. */
  isReal?: boolean;
}

/** What the button that was pressed adds to a draft. */
export type ButtonAnswer = Pick<Answer, 'branch' | 'failed'>;

export function resultFieldsOf(pending: Pending): Output[] | undefined {
  return pending.kind === 'hook' ? undefined : pending.step.outputs;
}

/** Turns a tool's reply into an answer. A result that does not fit the step's fields fails it, as in a run. */
export function draftOfReply(fields: Output[] | undefined, reply: ToolReply): AnswerDraft {
  if (!fields) return { output: reply.result };
  try {
    return { output: parseToolResult(fields, reply) };
  } catch (mismatch) {
    return { failed: true, reason: `The result does not match the step's fields. ${messageOf(mismatch)}` };
  }
}

/** Returns undefined if the step has no sample. */
export function draftOfSample(pending: Pending, node: WorkflowNode | undefined): AnswerDraft | undefined {
  if (node?.type !== 'mcp' || node.data.sample === undefined) return undefined;
  return { ...draftOfReply(resultFieldsOf(pending), { result: asText(node.data.sample) }), isReal: true };
}

/** Returns the value of each result field. A field that was not filled in has its default. */
export function fieldValues(pending: Pending, { output }: AnswerDraft): Record<string, unknown> {
  const defaults = pending.kind === 'hook' ? {} : defaultOutput(pending.step);
  return { ...recordOf(defaults), ...recordOf(parseIfJson(output)) };
}

/**
 * Whether a list item would be read back unchanged from a line of its own. It must be one line of text with no space at
 * either end. It must not start with `[`, which would be read as JSON.
 */
const fitsOnLine = (item: unknown): boolean => typeof item === 'string' && /^[^\s[](?:.*\S)?$/.test(item);

/** Shows a list with one item on each line if it can, and any other value that is not text as JSON. */
export function fieldText(value: unknown, isList = false): string {
  if (isList && Array.isArray(value) && value.every(fitsOnLine)) return value.join('\n');
  return asText(value ?? '');
}

/** Converts typed text to a field's type. Text that does not parse stays text, so that the engine refuses it. */
function parseField(type: Output['type'], value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (type === 'number') return exactNumber(value.trim()) ?? value;
  if (type !== 'list') return value;
  try {
    return parseItems(value);
  } catch {
    return value;
  }
}

/** Returns the value of each result field, converted to the type that the step declares. */
function parsedFields(pending: Pending, fields: Output[], draft: AnswerDraft): Record<string, unknown> {
  const values = fieldValues(pending, draft);
  for (const { name, type } of fields) values[name] = parseField(type, values[name]);
  return values;
}

/** The output to store for a step that declares result fields, but has failed. */
function outputOfFailure(pending: Pending, fields: Output[], draft: AnswerDraft): unknown {
  // The step may have given plain text in place of its fields.
  if (!isRecord(draft.output)) return draft.output;
  // A command may print its fields and still fail. Any other step that fails has no fields.
  return pending.kind === 'command' ? parsedFields(pending, fields, draft) : undefined;
}

/** The output to store in the answer. Returns undefined if there is none, or if a run would not use it. */
function outputOf(pending: Pending, draft: AnswerDraft, { failed }: ButtonAnswer): unknown {
  const { output } = draft;
  if (output === undefined || output === '') return undefined;
  if (pending.kind === 'hook') return output;
  // The chosen branch is the whole answer to such a question.
  if (isSingleChoice(pending.step)) return undefined;
  if (pending.kind === 'list') return parseField('list', output);

  const fields = pending.step.outputs;
  if (!fields) return output;
  return failed ? outputOfFailure(pending, fields, draft) : parsedFields(pending, fields, draft);
}

/** Leaves out the parts of the draft that have no meaning for the outcome. */
export function answerOf(pending: Pending, draft: AnswerDraft, outcome: ButtonAnswer): Answer {
  const failed = outcome.failed ?? false;
  const exitCode = Math.trunc(Number(draft.exitCode));
  return patched<Answer>(outcome, {
    output: outputOf(pending, draft, outcome),
    reason: failed && draft.reason ? draft.reason : undefined,
    // A failure has the exit code 1 by default, so only a higher one is stored.
    exitCode: failed && exitCode > 1 ? exitCode : undefined,
    stderr: draft.stderr || undefined,
    changesFiles: draft.changesFiles || undefined,
  });
}
