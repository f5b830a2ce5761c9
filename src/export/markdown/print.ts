import { codeSpan, delimiterFor, escapeComment, escapeInline, escapeLine, oneLine, visibleJson } from './escape.ts';
import { defuse, defuseJson } from './preprocessing.ts';
import type { Block, Inline, StepRef } from './tree.ts';

export interface Printed {
  text: string;
  /** The line of each step's heading, counted from 0. */
  steps: (StepRef & { line: number })[];
}

export interface ExportFile extends Printed {
  /** Relative to the project, with forward slashes. */
  path: string;
  /** Set on an attached file. It is written from `bytes`; its `text` is empty if it is `binary`. */
  copy?: { name: string; source: string; bytes?: Uint8Array; executable: boolean; binary: boolean };
}

export const jsonFile = (path: string, value: unknown): ExportFile => ({
  path,
  text: `${visibleJson(value, 2)}\n`,
  steps: [],
});

/** `preprocessed` says that Claude Code will load the text as a skill or a command. */
export function printMarkdown(blocks: Block[], preprocessed: boolean, frontmatter = ''): Printed {
  const steps: Printed['steps'] = [];
  const parts = frontmatter ? [frontmatter] : [];
  let line = frontmatter ? countLines(frontmatter) + 1 : 0;
  for (const block of blocks) {
    const markdown = printBlock(block, preprocessed);
    if (block.type === 'heading' && block.step) steps.push({ ...block.step, line });
    const live = block.type === 'fence' ? block.live : undefined;
    parts.push(preprocessed && block.type !== 'command' ? defuse(markdown, live) : markdown);
    line += countLines(markdown) + 1;
  }
  return { text: `${parts.join('\n\n')}\n`, steps };
}

function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

function printBlock(block: Block, preprocessed: boolean): string {
  switch (block.type) {
    case 'heading':
      return `${'#'.repeat(block.depth)} ${printLine(block.content, preprocessed).replace(/ (#+)$/, ' \\$1')}`;
    case 'paragraph':
      return printLine(block.content, preprocessed);
    case 'list':
      return block.items.map((item) => `- ${printLine(item, preprocessed)}`).join('\n');
    case 'table': {
      const cell = (content: Inline[]): string => printLine(content, preprocessed).replaceAll('|', '\\|');
      const rows = [block.header, block.header.map(() => '---'), ...block.rows.map((row) => row.map(cell))];
      return rows.map((row) => `| ${row.join(' | ')} |`).join('\n');
    }
    case 'quote':
      return block.text
        .trim()
        .split(/\r\n?|\n/)
        .map((line) => `> ${escapeLine(line)}`.trimEnd())
        .join('\n');
    case 'fence':
      return printFence(block.language, block.text.replace(/\r\n?/g, '\n').replace(/^\n+/, '').trimEnd());
    case 'command':
      return printFence('sh', block.text);
    case 'json':
      return printFence('json', printJson(block.value, preprocessed, 2));
    case 'comments':
      return block.lines.map((line) => printComment(line, preprocessed)).join('\n');
  }
}

function printFence(language: string, content: string): string {
  const fence = delimiterFor(content, 3);
  return `${fence}${language}\n${content}\n${fence}`;
}

function printJson(value: unknown, preprocessed: boolean, indent?: number): string {
  const json = visibleJson(value, indent);
  return preprocessed ? defuseJson(json) : json;
}

function printLine(content: Inline[], preprocessed: boolean): string {
  const parts = content.map((inline, index) => {
    if (typeof inline === 'string') return inline;
    // A label ends at the first bare `":`.
    if ('text' in inline && inline.inQuotes) return escapeInline(inline.text).replaceAll('":', '\\":');
    if ('text' in inline) return index === 0 ? escapeLine(inline.text) : escapeInline(inline.text);
    return codeSpan('code' in inline ? inline.code : printJson(inline.json, preprocessed));
  });
  return parts.join('');
}

function printComment(content: Inline[], preprocessed: boolean): string {
  const parts = content.map((inline) => {
    if (typeof inline === 'string') return inline;
    return 'json' in inline
      ? printJson(inline.json, preprocessed)
      : oneLine('text' in inline ? inline.text : inline.code);
  });
  return `<!-- ${escapeComment(parts.join(''))} -->`;
}
