/** A bare string is our own markdown. Anybody else's words go in as `text`, `code` or `json`, and are escaped. */
export type Inline = string | { text: string; from?: TextOrigin } | { code: string } | { json: unknown };

/** The field that a text comes from. `pull` takes an edit of that text back into the field. */
export interface TextOrigin {
  /** `step` means the step under whose heading the text appears. */
  owner: 'step' | 'workflow';
  /** The path from the owner. An item of a list is named by its `id`, or else by its `name`. */
  field: string[];
}

export const ofStep = (...path: string[]): TextOrigin => ({ owner: 'step', field: ['data', ...path] });
export const ofWorkflow = (...field: string[]): TextOrigin => ({ owner: 'workflow', field });

export interface StepRef {
  nodeId: string;
  flowId?: string;
}

/**
 * What is escaped in a text, so that Claude Code does not act on it. `allButArguments` leaves `$ARGUMENTS` and `@path`
 * working. `onlyCommands` escapes `!` commands, and leaves `$1` and the `CLAUDE_` variables working too.
 */
export type Escaping = 'everything' | 'allButArguments' | 'onlyCommands' | 'nothing';

export type Block =
  | { type: 'heading'; depth: number; content: Inline[]; step?: StepRef }
  | { type: 'paragraph'; content: Inline[] }
  | { type: 'list'; items: Inline[][] }
  | { type: 'table'; header: string[]; rows: Inline[][][] }
  | { type: 'quote'; text: string; from?: TextOrigin }
  /** Only the author's own prompt has `escaping`. Everything is escaped in any other fence. */
  | { type: 'fence'; language: string; text: string; escaping?: Escaping; from?: TextOrigin }
  /** Our own command line, in which Claude Code fills in its variables. It holds nobody else's text but valid names. */
  | { type: 'command'; text: string }
  | { type: 'json'; value: unknown }
  | { type: 'comments'; lines: Inline[][] };

export const text = (value: string, from?: TextOrigin): Inline => ({ text: value, from });
export const code = (value: string): Inline => ({ code: value });
export const json = (value: unknown): Inline => ({ json: value });

export const heading = (depth: number, ...content: Inline[]): Block => ({ type: 'heading', depth, content });
export const paragraph = (...content: Inline[]): Block => ({ type: 'paragraph', content });
export const quote = (value: string, from?: TextOrigin): Block => ({ type: 'quote', text: value, from });
export const list = (items: Inline[][]): Block[] => (items.length > 0 ? [{ type: 'list', items }] : []);

/**
 * Puts the author's text in a fence, so that its headings, lists and fences do not become part of the export's
 * structure.
 */
export function authorPrompt(value: string | undefined, from?: TextOrigin): Block[] {
  return value?.trim() ? [{ type: 'fence', language: 'text', text: value, escaping: 'allButArguments', from }] : [];
}

/** Changes what is escaped in the author's prompts among these blocks. */
export const withPromptEscaping = (blocks: Block[], escaping: Escaping): Block[] =>
  blocks.map((block) => (block.type === 'fence' && block.escaping ? { ...block, escaping } : block));

export const escapingOf = (block: Block): Escaping => (block.type === 'fence' && block.escaping) || 'everything';

export function codeList(values: readonly string[]): Inline[] {
  return values.flatMap((value, index) => (index > 0 ? [', ', code(value)] : [code(value)]));
}
