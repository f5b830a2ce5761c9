// What the adapters share.
import type { StopRequest, ToolCall } from '../../engine/events.ts';
import { commandIn } from '../../workflow/tool-patterns.ts';
import type { EventSource, PromptEvent, ShellCall } from './agent.ts';

/** The time limit of a hook. An agent lets a call through when its hook times out, so our own limits must come first. */
export const WEEK_IN_SECONDS = 604_800;

export const FROM_RUNSHEET = 'Runsheet: ';

/** A field of an event's JSON, which may have any shape. */
export const fieldOf = (value: unknown, name: string): unknown => (value as Record<string, unknown> | null)?.[name];

/** How many characters at the end of a message are searched for a closing question mark. */
const ENDING_LENGTH = 200;
const CLOSING_QUESTION = /[?？][\s*_"')]*$/;
/** A question mark that ends a sentence, unlike one in a URL or in most code. */
const ANY_QUESTION = /\S\?[*_"')]*(?:\s|$)|？/;

/** Whether the agent's last message ends with a question, and whether it has one anywhere. */
export function questionsIn(message: string | null | undefined): Pick<StopRequest, 'endsInQuestion' | 'hasQuestion'> {
  const text = message ?? '';
  const ending = text.slice(-ENDING_LENGTH);
  const endsInQuestion = CLOSING_QUESTION.test(ending);
  return { endsInQuestion, hasQuestion: endsInQuestion || ANY_QUESTION.test(text) };
}

const isTextPart = (part: unknown): boolean => fieldOf(part, 'type') === 'text';

/** The text in the content of an MCP result. */
export const textOfParts = (parts: unknown[]): string =>
  parts
    .filter(isTextPart)
    .map((part) => fieldOf(part, 'text'))
    .join('\n');

/** An MCP result that is all text counts as that text. */
export const outputOfParts = (parts: unknown[]): unknown => (parts.every(isTextPart) ? textOfParts(parts) : parts);

export function shellCallOf({ tool, input }: ToolCall): ShellCall | undefined {
  if (tool !== 'Bash') return undefined;
  return { line: commandIn(input), language: process.platform === 'win32' ? 'powershell' : 'sh' };
}

/** The `NAME` of a prompt that begins with `/NAME`. */
export const slashCommandIn = (prompt: string): string | undefined => /^\s*\/(\S+)/.exec(prompt)?.[1];

/**
 * Returns undefined for a prompt that holds Runsheet's own words. Some agents send the reason for a refused stop back
 * as a prompt. If that counted as the user's answer, the guard would never give up.
 */
export function promptEventOf(source: EventSource, prompt = ''): PromptEvent | undefined {
  if (prompt.split('\n').some((line) => line.startsWith(FROM_RUNSHEET))) return undefined;
  return { ...source, type: 'prompt', isFromUser: true, skill: slashCommandIn(prompt) };
}
