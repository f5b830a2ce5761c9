import type { Flow, Workflow } from '../workflow/document.ts';
import { allFlows } from '../workflow/flows.ts';
import { CARD, type Point, portOffset, type Rect, rectOf } from '../workflow/geometry.ts';
import { placed } from '../workflow/layout.ts';
import { isDecor, isStep } from '../workflow/node.ts';
import type { Problem } from '../workflow/problem.ts';
import { excerpt } from '../workflow/values.ts';

const MAX_DESCRIPTION_CHARACTERS = 300;
const MAX_CARDS = 80;
const MAX_WIRES = 2 * MAX_CARDS;

/** What a list shows of a workflow. */
export interface WorkflowOutline {
  description: string;
  stepCount: number;
  errorCount: number;
  sketch: Sketch;
}

export function outlineOf(workflow: Workflow, problems: Problem[]): WorkflowOutline {
  const nodes = allFlows(workflow).flatMap(({ flow }) => flow.nodes);
  return {
    description: excerpt(workflow.description ?? '', MAX_DESCRIPTION_CHARACTERS),
    stepCount: nodes.filter(isStep).length,
    errorCount: problems.filter(({ severity }) => severity === 'error').length,
    sketch: sketchOf(placed(workflow)),
  };
}

/** Enough to draw a thumbnail of a workflow. */
export interface Sketch {
  cards: (Rect & { kind: string })[];
  wires: { from: Point; to: Point }[];
}

function sketchOf(flow: Flow): Sketch {
  const nodes = flow.nodes.filter((node) => !isDecor(node)).slice(0, MAX_CARDS);
  const drawn = new Map(nodes.map((node) => [node.id, { node, rect: rectOf(flow, node) }]));
  // A wire runs from its port on one card's right edge to the middle of the next card's head, on its left edge.
  const wires = flow.connections.flatMap(({ from, fromPort, to }) => {
    const [source, target] = [drawn.get(from), drawn.get(to)];
    if (!source || !target) return [];
    return {
      from: { x: source.rect.x + source.rect.width, y: source.rect.y + portOffset(source.node, fromPort) },
      to: { x: target.rect.x, y: target.rect.y + CARD.head / 2 },
    };
  });
  return {
    cards: [...drawn.values()].map(({ node, rect }) => ({ ...rect, kind: node.type })),
    wires: wires.slice(0, MAX_WIRES),
  };
}
