import { undefuse } from '../../../export/markdown/preprocessing.ts';
import type { Liveness } from '../../../export/markdown/tree.ts';
import { type Block, type Markdown, sourceOf } from '../parse.ts';
import { Line, unescaped } from './line.ts';

interface Part {
  type: Block['type'];
  /** As it is written, or what a fence holds. */
  source: string;
  written: string;
  language?: string;
  /** A paragraph or a comment has one, and a list one for each item. */
  lines: Line[];
  isTaken?: boolean;
}

/** A heading and the blocks under it. A reader takes what it understands, and the rest is somebody's own. */
export class Passage {
  parts: Part[] = [];

  constructor(
    readonly depth = 0,
    readonly heading = '',
  ) {}

  get #open(): Part[] {
    return this.parts.filter(({ isTaken, lines }) => !isTaken && (lines.length === 0 || lines.some((l) => l.source)));
  }

  #linesOf(type: Part['type']): Line[] {
    return this.#open.flatMap((part) => (part.type === type ? part.lines : []));
  }

  /** The paragraph with which what is left begins. */
  get lead(): Line {
    const first = this.#open.find(({ type }) => type !== 'html');
    return (first?.type === 'paragraph' && first.lines[0]) || new Line();
  }

  get items(): Line[] {
    return this.#linesOf('list').filter(({ source }) => source);
  }

  get comments(): Line[] {
    return this.#linesOf('html');
  }

  find(phrase: string): Line | undefined {
    return this.#linesOf('paragraph').findLast((line) => line.startsWith(phrase));
  }

  take(phrase: string): Line[] | undefined {
    return this.find(phrase)?.takeWhole(phrase);
  }

  /** Takes a paragraph that only repeats what the workflow says elsewhere, whatever follows the phrase. */
  skip(phrase: string): void {
    this.find(phrase)?.takeRest();
  }

  /** The items of the list that this paragraph introduces. */
  takeList(phrase: string): Line[] {
    const line = this.find(phrase);
    if (!line?.takeWhole(phrase)) return [];
    const next = this.parts[this.parts.findIndex(({ lines }) => lines[0] === line) + 1];
    return next?.type === 'list' ? next.lines : [];
  }

  #takeBlock(type: Part['type'], language?: string): string | undefined {
    const part = this.#open.find((one) => one.type === type && one.language === language);
    if (part) part.isTaken = true;
    return part?.source;
  }

  takeFence(language: string): string | undefined {
    return this.#takeBlock('code', language);
  }

  takeQuote(): string | undefined {
    const lines = this.#takeBlock('blockquote')?.split('\n');
    return lines?.map((line) => unescaped(line.replace(/^ *> ?/, '')).trimEnd()).join('\n');
  }

  /** Puts the blocks of another passage in place of a paragraph that points to it. */
  replace(pointer: Line, other: Passage): void {
    this.parts = this.parts.flatMap((part) => (part.lines[0] === pointer ? other.parts.splice(0) : part));
  }

  /** All that is left, as one prompt. Comments are for people, and stay. */
  takePrompt(): string {
    const parts = this.#open.filter(({ type }) => type !== 'html');
    for (const part of parts) part.isTaken = true;
    return parts.map((part) => (part.language === 'text' ? part.source : restOf(part))).join('\n\n');
  }

  takeRest(): string[] {
    const parts = this.#open;
    for (const part of parts) part.isTaken = true;
    return parts.map(restOf);
  }
}

function restOf({ type, written, lines }: Part): string {
  const left = lines.map(({ source }) => source).filter(Boolean);
  return type === 'list' && left.length < lines.length ? left.map((item) => `- ${item}`).join('\n') : written;
}

/** A formatter may have wrapped the line. */
const lineOf = (source: string): Line => new Line(source.replace(/[ \t]*\n\s*/g, ' ').trim());

/** `live` is set where Claude Code preprocesses the file, and says what stayed live in the author's prompts. */
export function passagesOf(markdown: Markdown, live?: Liveness): Passage[] {
  const plain = (text: string, inPrompt?: boolean): string =>
    live ? undefuse(text, inPrompt ? live : undefined) : text;

  function partOf(block: Block): Part {
    const written = plain(sourceOf(markdown, block));
    const part = { type: block.type, source: written, written, lines: [] };
    if (block.type === 'code')
      return { ...part, language: block.lang ?? '', source: plain(block.value, block.lang === 'text') };
    if (block.type === 'paragraph') return { ...part, lines: [lineOf(written)] };
    if (block.type === 'list') {
      const items = block.children.map((item) => plain(sourceOf(markdown, item)).replace(/^(?:[-*+]|\d+[.)]) */, ''));
      return { ...part, lines: items.map(lineOf) };
    }
    const comment = block.type === 'html' ? /^<!-- (.*) -->$/.exec(written.trim())?.[1] : undefined;
    return comment
      ? { ...part, lines: [new Line(comment.replace(/(?<=--!?)&gt;/g, '>').replaceAll('&lt;!--', '<!--'))] }
      : part;
  }

  const passages = [new Passage()];
  for (const block of markdown.blocks) {
    const heading = block.type === 'heading' && block.depth <= 3 && /^#+ *(.*)/.exec(sourceOf(markdown, block));
    if (heading && block.type === 'heading') passages.push(new Passage(block.depth, plain(heading[1] ?? '').trim()));
    else passages.at(-1)?.parts.push(partOf(block));
  }
  return passages;
}
