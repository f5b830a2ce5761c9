import { destinationOf } from '../workflow/attachments.ts';
import type { Workflow } from '../workflow/document.ts';
import { isDecision, isEnd, isFailure, isStart, loopOf, onlyIfOf, portsOf } from '../workflow/node.ts';
import { excerpt } from '../workflow/values.ts';
import { withPlainBraces } from '../workflow/variables.ts';
import { fileName } from './file-names.ts';
import type { ExportFile } from './markdown/print.ts';
import { type Block, heading, paragraph, text } from './markdown/tree.ts';
import { sideFile } from './outline.ts';
import { jumpsFrom, type Plan, type PlannedStep } from './plan.ts';
import { LAYOUT, words } from './wording.ts';

// Past these a diagram is no overview, and Mermaid itself refuses 500 edges.
const MAX_STEPS = 120;
const MAX_EDGES = 300;

const MAX_LABEL_LENGTH = 40;

const NOT_PLAIN_TEXT = /[^\w .,?()/'\u00c0-\uffff-]/;
/** Mermaid uses these characters as its own marks for entities, so it would decode them. */
const ENTITY_MARKS = /[\u00b0\u00df\ufb02]/;
/** Mermaid acts on `direction TB` even inside quotes. */
const SPACE_AFTER_DIRECTION = /(?<=direction) /;
const NEEDS_ENTITY = new RegExp(`${NOT_PLAIN_TEXT.source}|${ENTITY_MARKS.source}|${SPACE_AFTER_DIRECTION.source}`, 'g');

/** Quotes a title for Mermaid. Each character that could be syntax becomes an entity. */
function label(title: string): string {
  const shortTitle = excerpt(withPlainBraces(title), MAX_LABEL_LENGTH);
  const escaped = shortTitle.replace(NEEDS_ENTITY, (character) => `#${character.charCodeAt(0)};`);
  return `"${escaped}"`;
}

/**
 * Declares a step as a Mermaid node. The brackets give its shape: rounded for the start or an end, double-edged for a
 * for-each, a diamond for a decision, and otherwise a box.
 */
function shape({ node, number, title }: PlannedStep): string {
  if (isStart(node)) return 's0([Start])';
  const caption = label(onlyIfOf(node) ? `(optional) ${title}` : title);
  if (isEnd(node)) return `s${number}([${caption}])`;
  if (loopOf(node)) return `s${number}[[${caption}]]`;
  return isDecision(node) ? `s${number}{${caption}}` : `s${number}[${caption}]`;
}

function edges({ node, number, exits }: PlannedStep): string[] {
  return portsOf(node).flatMap((port) =>
    (exits.get(port.id) ?? []).map(({ to, whenExhausted }) => {
      const caption = whenExhausted ? [port.label, 'limit reached'].filter(Boolean).join(', ') : port.label;
      const arrow = whenExhausted || isFailure(port) ? '-.->' : '-->';
      const arrowLabel = caption === undefined ? '' : `|${label(caption)}|`;
      return `s${number} ${arrow}${arrowLabel} s${to}`;
    }),
  );
}

/**
 * Returns a free file name for the diagram, if there is one. README.md is best, because GitHub shows it and no agent
 * loads it. It is not used for an opened skill, which may have a README of its own.
 */
function diagramName({ opened, attachments = [] }: Workflow): string | undefined {
  const taken = attachments.map((attachment) => destinationOf(attachment).toLowerCase());
  const names = opened ? ['diagram.md'] : ['README.md', 'diagram.md'];
  return names.find((name) => !taken.includes(name.toLowerCase()));
}

/**
 * The diagram, as a file beside a skill's entry file. There is none for a straight line of steps, for a workflow too
 * large to give an overview, or if attachments have taken the file's possible names.
 */
export function diagramFiles(workflow: Workflow, { steps }: Plan, entryPath: string): ExportFile[] {
  const name = diagramName(workflow);
  if (!name || steps.length > MAX_STEPS) return [];
  const edgeLines = steps.flatMap(edges);
  const hasBranches = steps.some((step) => jumpsFrom(step).length > 1);
  // A line has one edge fewer than it has steps, unless its last step loops back.
  const isStraightLine = !hasBranches && edgeLines.length < steps.length;
  if (isStraightLine || edgeLines.length > MAX_EDGES) return [];
  const entry = fileName(entryPath);
  const blocks: Block[] = [
    heading(1, text(workflow.name)),
    paragraph(words(LAYOUT.diagram, entry, entry)),
    { type: 'fence', language: 'mermaid', text: ['flowchart TD', ...steps.map(shape), ...edgeLines].join('\n') },
  ];
  return [sideFile(entryPath, name, blocks)];
}
