// Parses the guide below a Studio chart, line by line. A markdown parser would not do, because Studio wraps a
// prompt in three backticks even if the prompt contains a fence.
import { withoutBlankEdges } from '../parse.ts';

/** The guide's section on one node. Reading a field removes it, so whatever remains was added by hand. */
export class Details {
  constructor(
    readonly title: string,
    private lines: string[],
  ) {}

  /** Removes the first line that matches, and returns the match. */
  take(pattern: RegExp): string[] | undefined {
    const index = this.lines.findIndex((line) => pattern.test(line));
    if (index < 0) return undefined;
    const [line = ''] = this.lines.splice(index, 1);
    return pattern.exec(line) ?? undefined;
  }

  has(pattern: RegExp): boolean {
    return this.lines.some((line) => pattern.test(line));
  }

  takeAll(pattern: RegExp): string[][] {
    const found = this.lines.map((line) => pattern.exec(line));
    this.lines = this.lines.filter((_, index) => !found[index]);
    return found.filter((match) => match !== null);
  }

  /** Removes a line such as `**Model**: opus`, and returns its value. `name` is a regular expression. */
  takeField(name: string): string | undefined {
    return this.take(new RegExp(String.raw`^\*\*${name}(?:\*\*:|:\*\*) ?(.*)$`))?.[1];
  }

  /**
   * Removes the text from a line that matches `start` up to the next that matches `end`, or to the end. Returns that
   * text without the label that `start` matched.
   */
  takeRange(start: RegExp, end: RegExp): string | undefined {
    const from = this.lines.findIndex((line) => start.test(line));
    if (from < 0) return undefined;
    const to = this.lines.findIndex((line, index) => index > from && end.test(line));
    const taken = this.lines.splice(from, (to < 0 ? this.lines.length : to) - from);
    return withoutBlankEdges(taken.join('\n').replace(start, '').trimStart());
  }

  /** Removes and returns the text of the fence that opens the section. */
  takeOpeningFence(): string | undefined {
    return this.takeFenceAt(0);
  }

  /** Removes the line that matches `label` and the fence below it, and returns the fence's text. */
  takeFenceAfter(label: RegExp): string | undefined {
    const labelIndex = this.lines.findIndex((line) => label.test(line));
    if (labelIndex < 0) return undefined;
    const text = this.takeFenceAt(labelIndex + 1);
    if (text !== undefined) this.lines.splice(labelIndex, 1);
    return text;
  }

  /** Removes the fence that opens at the line `start`, or after blank lines there, and returns its text. */
  private takeFenceAt(start: number): string | undefined {
    const { lines } = this;
    const open = lines.findIndex((line, index) => index >= start && line.trim());
    const opensFence = /^```\w*$/.test(lines[open] ?? '');
    if (!opensFence) return undefined;
    const close = closingFence(lines, open);
    this.lines = [...lines.slice(0, start), ...lines.slice(close + 1)];
    return withoutBlankEdges(lines.slice(open + 1, close).join('\n'));
  }

  /**
   * Removes and returns what is left: the step's own text, and any further sections. Those begin at the first heading
   * that has no text directly above it.
   */
  takeRest(): { own: string; sections: string } {
    const { lines } = this;
    this.lines = [];
    const beginsBlock = (index: number): boolean => index === 0 || !lines[index - 1]?.trim();
    const firstHeading = lines.findIndex((line, index) => /^#{1,4} /.test(line) && beginsBlock(index));
    const ownEnd = firstHeading < 0 ? lines.length : firstHeading;
    return {
      own: withoutBlankEdges(lines.slice(0, ownEnd).join('\n')),
      sections: withoutBlankEdges(lines.slice(ownEnd).join('\n')),
    };
  }
}

/** The index of the line that closes the fence around a prompt. The prompt may hold fences of its own. */
function closingFence(lines: string[], open: number): number {
  const fenceLines = [...lines.keys()].filter((at) => at > open && lines[at]?.startsWith('```'));
  const canClose = (at: number): boolean => lines[at]?.trimEnd() === '```';
  // Studio follows the prompt with a blank line, and then a heading or a field such as `**Model**:`.
  const isBeforeField = (at: number): boolean =>
    !lines[at + 1]?.trim() && /^(?:#{1,4} |\*\*)/.test(lines[at + 2] ?? '');
  // The prompt's own fence lines come in pairs, and the second of each pair closes only that inner fence.
  const outsideInnerFences = fenceLines.filter((_at, fenceLinesBefore) => fenceLinesBefore % 2 === 0);
  const closeBeforeField = outsideInnerFences.find((at) => canClose(at) && isBeforeField(at));
  return closeBeforeField ?? fenceLines.findLast(canClose) ?? lines.length;
}

const NODE_HEADING = /^#### ([^\s(]+)\((.*)\)(?: - .*)?\s*$/;
const KIND_HEADING = /^#{2,3} .*(?:Nodes|Node Details|(?:ノード|노드|节点|節點).{0,8})\s*$/;
/** The one sentence that may follow such a heading, in any of Studio's languages. */
const KIND_LEAD = /^Ask the user .* their choice\.$|^\P{ASCII}.{0,60}[。.]$/u;
const LEGEND =
  /^- \*\*(?:Rectangle|Diamond) nodes.*\*\*: |^- \*\*(?:四角形|ひし形|사각형|다이아몬드|마름모|矩形|菱形).*\*\*[:：]/;

/**
 * Studio's standard text on following the chart and highlighting its canvas. Our export has its own instructions.
 */
const STANDARD_LINES = [
  /^## (?:Workflow (?:Diagram|Execution Guide)|Execution Instructions|ワークフロー実行ガイド|워크플로우? 실행 가이드|工作流程?[执執]行指南)$/,
  /^### (?:Execution Methods by Node Type|Group Node Execution Tracking|ノードタイプ別実行方法|노드 유형별 실행 방법|按?[节節][点點][类類]型.{0,2}[执執]行方[法式])$/,
  /^Follow the Mermaid .* described below\.$|^\P{ASCII}.{0,20}Mermaid.{0,80}[。.]$/u,
  LEGEND,
  /`highlight_group_node/,
];
const TABLE_OF_GROUPS = /^\| Group ID \| Label \|(?:\n\|.*)*/m;

export interface Guide {
  details: Map<string, Details>;
  /** Text that someone added outside the nodes' sections. */
  added: string;
}

/** Removes the text that Studio writes in every export, which leaves what someone added. */
export function withoutStandardText(text: string): string {
  const lines = text.replace(TABLE_OF_GROUPS, '').split('\n');
  const kept = lines.filter((line) => !STANDARD_LINES.some((pattern) => pattern.test(line.trimEnd())));
  return withoutBlankEdges(kept.join('\n').replace(/\n{3,}/g, '\n\n'));
}

/** Divides the guide into its opening text and a section for each node. Only a node's first heading counts. */
export function parseGuide(text: string, isNode: (id: string) => boolean): Guide {
  const opening: string[] = [];
  const sections = new Map<string, { title: string; lines: string[] }>();
  let currentLines = opening;
  for (const line of text.split('\n')) {
    const [, id = '', title = ''] = NODE_HEADING.exec(line) ?? [];
    const beginsSection = isNode(id) && !sections.has(id);
    if (beginsSection) {
      dropKindHeading(currentLines);
      currentLines = [];
      sections.set(id, { title, lines: currentLines });
    } else {
      currentLines.push(line);
    }
  }
  return {
    details: new Map(Array.from(sections, ([id, { title, lines }]) => [id, new Details(title, lines)])),
    added: withoutStandardText(opening.join('\n')),
  };
}

/** Removes a heading such as "### Prompt Node Details" from the end of `lines`. It belongs to the next section. */
function dropKindHeading(lines: string[]): void {
  const last = lines.findLastIndex((line) => line.trim());
  // A blank line and one sentence may follow the heading.
  const headingIndex = KIND_LEAD.test(lines[last] ?? '') ? last - 2 : last;
  if (KIND_HEADING.test(lines[headingIndex] ?? '')) lines.length = headingIndex;
}
