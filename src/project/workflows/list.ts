import { join } from 'node:path';
import type { Flow, Workflow } from '../../workflow/document.ts';
import { messageOf } from '../../workflow/errors.ts';
import { allFlows } from '../../workflow/flows.ts';
import { CARD, type Point, portOffset, type Rect, rectOf } from '../../workflow/geometry.ts';
import { kindOf } from '../../workflow/node.ts';
import { validateWorkflow } from '../../workflow/validate.ts';
import { excerpt } from '../../workflow/values.ts';
import { shortDigest } from '../digest.ts';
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
  /** The file of that copy, once there is one. */
  copy?: string;
  /** When the file last changed, in milliseconds since 1970. */
  modified: number;
  /** A file has either an outline or the reason that it cannot be read. */
  outline?: WorkflowOutline;
  failure?: string;
}

/** Every workflow of the project, the most recently changed first. */
export function listWorkflows(root: string): WorkflowSummary[] {
  const listed = [WORKFLOWS_FOLDER, OLDER_FOLDER]
    .flatMap((folder) => filesIn(root, folder))
    .map((file) => summarize(root, file))
    .sort((a, b) => b.modified - a.modified);
  return listed.map((summary) => {
    const { file, name, older, outline } = summary;
    return older && outline ? { ...summary, copy: copyAmong(listed, file, { id: outline.id, name }) } : summary;
  });
}

/** A copy keeps its original's id, unless its name was taken. Then it has this one. */
export const numberedCopyId = (original: string): string => `workflow-${shortDigest(original)}`;

/** The file of the project's copy of `original`, which is a workflow that Runsheet never writes. */
export function copyAmong(
  listed: WorkflowSummary[],
  original: string,
  { id, name }: Pick<Workflow, 'id' | 'name'>,
): string | undefined {
  const own = listed.filter(({ older }) => !older);
  const sameId = own.filter(({ outline }) => outline?.id === id);
  // A copy may have been renamed since. The id alone tells, unless older files were made from each other and share it.
  const originals = listed.filter(({ older, outline }) => older && outline?.id === id);
  const isIdEnough = originals.length === 1 && originals[0]?.file === original;
  const numberedId = numberedCopyId(original);
  const copy =
    own.find(({ outline }) => outline?.id === numberedId) ??
    sameId.find((other) => other.name === name.trim()) ??
    (isIdEnough ? sameId[0] : undefined);
  return copy?.file;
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
