import { join } from 'node:path';
import type { Flow, Workflow } from '../../workflow/document.ts';
import { messageOf } from '../../workflow/errors.ts';
import { allFlows } from '../../workflow/flows.ts';
import { CARD, type Point, portOffset, type Rect, rectOf } from '../../workflow/geometry.ts';
import { kindOf } from '../../workflow/node.ts';
import { validateWorkflow } from '../../workflow/validate.ts';
import { excerpt } from '../../workflow/values.ts';
import { statsOf } from '../paths.ts';
import { filesIn, isInFolder, OLDER_FOLDER, stemOf, WORKFLOWS_FOLDER } from './folder.ts';
import { openWorkflow } from './open.ts';

export interface WorkflowOutline {
  id: string;
  description: string;
  stepCount: number;
  errorCount: number;
  sketch: Sketch;
}

export interface WorkflowSummary {
  file: string;
  name: string;
  /** In the older product's folder, so it opens as a copy. */
  older: boolean;
  /** When the file last changed, in milliseconds since 1970. */
  modified: number;
  /** A file has either an outline or the reason that it cannot be read. */
  outline?: WorkflowOutline;
  failure?: string;
}

/** Every workflow of the project, the most recently changed first. */
export function listWorkflows(root: string): WorkflowSummary[] {
  return [WORKFLOWS_FOLDER, OLDER_FOLDER]
    .flatMap((folder) => filesIn(root, folder))
    .map((file) => summarize(root, file))
    .sort((a, b) => b.modified - a.modified);
}

function summarize(root: string, file: string): WorkflowSummary {
  const summary = { file, name: stemOf(file), older: isInFolder(file, OLDER_FOLDER), modified: 0 };
  try {
    summary.modified = statsOf(join(root, file))?.mtimeMs ?? 0;
    const { workflow } = openWorkflow(root, file);
    return { ...summary, name: workflow.name.trim() || summary.name, outline: outlineOf(workflow) };
  } catch (error) {
    return { ...summary, failure: messageOf(error) };
  }
}

export function outlineOf(workflow: Workflow): WorkflowOutline {
  const nodes = allFlows(workflow).flatMap(({ flow }) => flow.nodes);
  return {
    id: workflow.id,
    description: excerpt(workflow.description ?? '', 300),
    stepCount: nodes.filter((node) => kindOf(node).role === 'step').length,
    errorCount: validateWorkflow(workflow).filter(({ severity }) => severity === 'error').length,
    sketch: sketchOf(workflow),
  };
}

const MAX_CARDS = 80;

/** Enough to draw a thumbnail of a workflow. */
export interface Sketch {
  cards: (Rect & { kind: string })[];
  wires: { from: Point; to: Point }[];
}

function sketchOf(flow: Flow): Sketch {
  const nodes = flow.nodes.filter((node) => kindOf(node).role !== 'decor').slice(0, MAX_CARDS);
  const drawn = new Map(nodes.map((node) => [node.id, { node, rect: rectOf(flow, node) }]));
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
    wires: wires.slice(0, 2 * MAX_CARDS),
  };
}
