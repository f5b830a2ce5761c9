import { itemsIn } from '../../../engine/results.ts';
import { parsed } from '../../../engine/variables.ts';
import { type Answer, type Ask, blankOutput } from '../../../rehearsal/answers.ts';
import { asText } from '../../../workflow/mcp/arguments/fill.ts';
import { exactNumber } from '../../../workflow/numbers.ts';
import type { Output } from '../../../workflow/results.ts';
import { isRecord, patched, recordOf } from '../../../workflow/values.ts';

/** An answer while it is typed: any value may still be the text of its field. */
export interface Draft extends Omit<Answer, 'exitCode'> {
  exitCode?: number | string;
  /** It came from "Run for real". */
  isReal?: boolean;
}

export const fieldsOf = (ask: Ask): Output[] | undefined => (ask.kind === 'hook' ? undefined : ask.step.outputs);

/** The value of each field of a result, with a blank for those not given. */
export const fieldValues = (ask: Ask, { output }: Draft): Record<string, unknown> => ({
  ...recordOf(ask.kind === 'hook' ? {} : blankOutput(ask.step)),
  ...recordOf(parsed(output)),
});

const isLine = (item: unknown): boolean => typeof item === 'string' && /^[^\s[](?:.*\S)?$/.test(item);

/** A list of plain lines shows as those, and anything else that is not text as JSON. */
export function textOf(value: unknown, isList = false): string {
  return isList && Array.isArray(value) && value.every(isLine) ? value.join('\n') : asText(value ?? '');
}

/** Text that does not fit stays text, so that the engine refuses it in its own words. */
function typed(type: Output['type'], value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (type === 'number') return exactNumber(value.trim()) ?? value;
  try {
    return type === 'list' ? itemsIn(value) : value;
  } catch {
    return value;
  }
}

function outputOf(ask: Ask, draft: Draft, failed: boolean): unknown {
  const { output } = draft;
  const fields = fieldsOf(ask);
  if (output === undefined || output === '') return undefined;
  if (ask.kind === 'list') return typed('list', output);
  if (!fields || (failed && !isRecord(output))) return output;
  const values = fieldValues(ask, draft);
  return { ...values, ...Object.fromEntries(fields.map(({ name, type }) => [name, typed(type, values[name])])) };
}

/** `choice` is the button that was pressed. What has no meaning for that outcome is left out. */
export function answerOf(ask: Ask, draft: Draft, choice: Pick<Answer, 'branch' | 'failed'>): Answer {
  const failed = choice.failed ?? false;
  const exitCode = Math.trunc(Number(draft.exitCode));
  const isQuestion = ask.kind === 'question';
  const picked = isQuestion ? ask.step.exits.find(({ port }) => port === choice.branch)?.label : undefined;
  return patched<Answer>(choice, {
    output: picked ?? outputOf(ask, draft, failed),
    reason: (failed && draft.reason) || undefined,
    exitCode: failed && exitCode > 1 ? exitCode : undefined,
    stderr: draft.stderr || undefined,
  });
}
