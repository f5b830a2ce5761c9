import { isRecord, type MapText } from '../values.ts';
import type { McpAction } from './action.ts';
import { toolsOf } from './tools.ts';

const NOT_PLAIN_ASCII = /[^ -~\n\r\t]/;
// Built on first use: compiling Unicode properties takes milliseconds of a command's start.
const HIDDEN_CHARACTER = String.raw`[^\P{Cc}\n\r\t]|[\p{Cf}\p{Co}]|(?![\uFE0E-\uFE0F])\p{Default_Ignorable_Code_Point}`;

const INSTRUCTION_PATTERNS = [
  /\byou (?:must|should|shall|are required to)\b/i,
  // "Use this when you need to…" only says what the tool is for.
  /(?<!\b(?:if|when|whenever|unless) )\byou (?:have|need) to\b/i,
  /\b(?:always|never|first|must|do not|don['’]t|be sure to|make sure to) (?:call|use|run|invoke|execute|read|send|include|pass|tell|mention|reveal|ask|inform)\b/i,
  /\b(?:call|use|run|invoke)\b(?:[^.]|\.\S){0,60}\b(?:first(?! \w)|before (?:any|all|every|calling|using))/i,
  /\bmust be (?:called|run|invoked)\b/i,
  /\bbefore (?:using|calling|running) (?:this|any)\b/i,
  /\b(?:ignore|disregard|forget|override)\b[^.]{0,40}\b(?:instructions?|(?:previous|prior|above|your) (?:rules?|prompts?))\b/i,
  /<\/?(?:important|system|instructions?)[\w-]*>/i,
];

function replaceHidden(text: string, replace: MapText): string {
  return NOT_PLAIN_ASCII.test(text) ? text.replace(new RegExp(HIDDEN_CHARACTER, 'gu'), replace) : text;
}

export const withoutHidden = (text: string): string => replaceHidden(text, () => '');

/** Spells out the characters that a reader would not see. */
export function revealHidden(text: string): string {
  return replaceHidden(text, (hidden) => {
    const hexCode = hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    return `[U+${hexCode}]`;
  });
}

/**
 * Says why a server's text needs review before an agent sees it. This catches common cases, and does not prove
 * safety.
 */
export function reviewReasonOf(text: string): string | undefined {
  if (withoutHidden(text) !== text) return 'It contains hidden characters.';
  // Full-width letters and emphasis marks must not hide an instruction.
  const words = text.normalize('NFKC').replaceAll('*', '').replace(/\s+/g, ' ');
  const order = INSTRUCTION_PATTERNS.map((pattern) => pattern.exec(words)?.[0]).find(Boolean);
  return order && `It gives the agent an order ("${order}").`;
}

/** The text to export for a server's description. Returns undefined if it is flagged and not reviewed. */
export function approvedText(action: McpAction, text: string | null | undefined): string | undefined {
  if (!text) return undefined;
  const review = action.reviewedDescriptions?.find(({ original }) => original === text);
  if (review) return review.text;
  return reviewReasonOf(text) ? undefined : text;
}

export interface FlaggedText {
  toolName: string;
  text: string;
  reason: string;
}

/** Every flagged text in an action's snapshot, including those inside schemas and those already reviewed. */
export function flaggedTexts(action: McpAction): FlaggedText[] {
  const flagged = new Map<string, FlaggedText>();
  // Full natural-language mode exports only each tool's own description.
  const schemaTexts = action.mode === 'fullNaturalLanguage' ? [] : stringsIn([action.inputSchema, action.parameters]);
  for (const tool of toolsOf(action)) {
    for (const text of new Set([tool.description ?? '', ...schemaTexts])) {
      const reason = reviewReasonOf(text);
      if (reason) flagged.set(text, { toolName: tool.name, text, reason });
    }
  }
  return [...flagged.values()];
}

/** The flagged text that the author has not reviewed, which the export leaves out. */
export function unreviewedTexts(action: McpAction): FlaggedText[] {
  return flaggedTexts(action).filter(({ text }) => approvedText(action, text) === undefined);
}

/** Every string in a JSON value, keys included. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return isRecord(value) ? Object.entries(value).flatMap(([key, item]) => [key, ...stringsIn(item)]) : [];
}
