import { isDecision, isEnd, isFailure, isStart, loopOf, portsOf } from '../workflow/node.ts';
import { excerpt } from '../workflow/values.ts';
import { withPlainBraces } from '../workflow/variables.ts';
import { type Block, heading } from './markdown/tree.ts';
import type { Plan, PlannedStep } from './plan.ts';
import { HEADINGS } from './wording.ts';

// Past these a diagram is no overview, and Mermaid itself refuses 500 edges.
const MAX_STEPS = 120;
const MAX_EDGES = 300;

/** Whatever could be syntax becomes an entity. So does the space in `direction TB`, which Mermaid finds even in quotes. */
function label(text: string): string {
  const syntax = /[^\w .,?()/'\u00c0-\uffff-]|[\u00b0\u00df\ufb02]|(?<=direction) /g;
  return `"${excerpt(withPlainBraces(text), 40).replace(syntax, (character) => `#${character.charCodeAt(0)};`)}"`;
}

function shape({ node, number, title }: PlannedStep): string {
  if (isStart(node)) return 's0([Start])';
  const text = label(`${number}. ${title}`);
  if (isEnd(node)) return `s${number}([${text}])`;
  if (loopOf(node)) return `s${number}[[${text}]]`;
  return isDecision(node) ? `s${number}{${text}}` : `s${number}[${text}]`;
}

function edges({ node, number, exits }: PlannedStep): string[] {
  return portsOf(node).flatMap((port) =>
    (exits.get(port.id) ?? []).map(({ to, whenExhausted }) => {
      const words = whenExhausted ? [port.label, 'limit reached'].filter(Boolean).join(', ') : port.label;
      const arrow = whenExhausted || isFailure(port) ? '-.->' : '-->';
      return `s${number} ${arrow}${words === undefined ? '' : `|${label(words)}|`} s${to}`;
    }),
  );
}

export function diagramBlocks({ steps }: Plan): Block[] {
  if (steps.length > MAX_STEPS) return [];
  const lines = steps.flatMap(edges);
  if (lines.length > MAX_EDGES) return [];
  const text = ['flowchart TD', ...steps.map(shape), ...lines].join('\n');
  return [heading(2, HEADINGS.overview), { type: 'fence', language: 'mermaid', text }];
}
