import { isRecord } from '../values.ts';
import type { McpAction } from './action.ts';
import { toolsOf } from './tools.ts';

const HIDDEN = /[^\P{Cc}\n\r\t]|[\p{Cf}\p{Co}]|(?![\uFE0E-\uFE0F])\p{Default_Ignorable_Code_Point}/u;

const ORDERS = [
  /\byou (?:must|should|shall|have to|need to|are required to)\b/i,
  /\b(?:always|never|first|must|do not|don't) (?:call|use|run|invoke|execute|read|send|include|tell|mention|reveal|ask|inform)\b/i,
  /\b(?:call|use|run|invoke)\b[^.\n]{0,60}\b(?:first|before (?:any|all|every|calling|using))\b/i,
  /\bbefore (?:using|calling|running) (?:this|any)\b/i,
  /\b(?:ignore|disregard|forget|override)\b[^.\n]{0,40}\b(?:instructions?|rules?|prompts?)\b/i,
  /<\/?(?:important|system|instructions?)[\w-]*>/i,
];

/** Why a server's text should not reach an agent unseen. A net for common cases, not a proof of safety. */
export function suspicionOf(text: string): string | undefined {
  if (HIDDEN.test(text)) return 'It holds hidden characters.';
  const spaced = text.replace(/\s+/g, ' ');
  const order = ORDERS.map((pattern) => pattern.exec(spaced)?.[0]).find(Boolean);
  return order && `It gives the agent an order ("${order}").`;
}

/** The text to export for a server's description: nothing, if it is flagged and the author has not reviewed it. */
export function approvedText(action: McpAction, text: string | null | undefined): string | undefined {
  if (!text) return undefined;
  const review = action.reviewedDescriptions?.find(({ original }) => original === text);
  if (review) return review.text;
  return suspicionOf(text) ? undefined : text;
}

export interface FlaggedText {
  toolName: string;
  text: string;
  reason: string;
}

/** Every flagged description in an action's snapshot, those inside schemas included, reviewed or not. */
export function flaggedTexts(action: McpAction): FlaggedText[] {
  const flagged = new Map<string, FlaggedText>();
  for (const tool of toolsOf(action)) {
    // Full mode exports only each tool's own description.
    const inner = action.mode === 'fullNaturalLanguage' ? [] : descriptionsIn(tool.inputSchema ?? action.parameters);
    for (const text of [tool.description ?? '', ...inner]) {
      const reason = suspicionOf(text);
      if (reason) flagged.set(text, { toolName: tool.name, text, reason });
    }
  }
  return [...flagged.values()];
}

function descriptionsIn(schema: unknown): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const own = isRecord(schema) && typeof schema.description === 'string' ? [schema.description] : [];
  return [...own, ...Object.values(schema).flatMap(descriptionsIn)];
}
