import { exitsOf, isRuled, needsBranch, type RunExit, type RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import { isStep } from '../workflow/node.ts';
import { branchName } from './names.ts';
import type { Stage } from './stage.ts';
import type { Walk } from './walk.ts';

/** A part of the main flow that a scenario can take. */
export interface Part {
  /** A wire for a spent loop counts as a branch. */
  kind: 'step' | 'branch' | 'failure';
  nodeId: string;
  /** The step's name. */
  step: string;
  port?: string;
  branch?: string;
  /** The wires by which it leaves the step. */
  wires: string[];
  isExhausted?: boolean;
}

export interface Coverage {
  parts: Part[];
  /** The parts that no scenario takes. */
  missed: Part[];
}

const wiresOf = ({ to }: RunExit, spent: boolean): string[] =>
  to.filter(({ whenExhausted = false }) => whenExhausted === spent).map(({ wire }) => wire);

function waysOf(step: RunStep): Part[] {
  const { id: nodeId, name, exits, failure } = step;
  const way = (exit: RunExit) => ({ nodeId, step: name, port: exit.port, wires: wiresOf(exit, false) });
  const branches = needsBranch(step) || isRuled(step) ? exits : [];
  const spent = exitsOf(step).filter((exit) => wiresOf(exit, true).length > 0);
  return [
    ...branches.map((exit): Part => ({ kind: 'branch', ...way(exit), branch: branchName(exits, exit) })),
    ...(failure?.to.length ? [{ kind: 'failure' as const, ...way(failure) }] : []),
    ...spent.map((exit): Part => ({ kind: 'branch', ...way(exit), wires: wiresOf(exit, true), isExhausted: true })),
  ];
}

/** In running order, and then the steps that no wire leads to. What is disabled does not count. */
export function partsOf({ workflow, flow, plan }: Stage): Part[] {
  const disabled = new Set(workflow.nodes.filter((node) => node.disabled).map(({ id }) => id));
  const nodes = new Set([...flow.steps.map(({ node }) => node), ...workflow.nodes]);
  return [...nodes].flatMap((node) => {
    if (!isStep(node) || disabled.has(node.id) || disabled.has(node.parentId ?? '')) return [];
    const step = stepOf(plan, node.id);
    return [{ kind: 'step' as const, nodeId: node.id, step: node.name, wires: [] }, ...(step ? waysOf(step) : [])];
  });
}

/** Those of `parts` that a walk has not taken. */
export function missedBy({ stage, steps, state }: Walk, parts: Part[]): Part[] {
  const wasFollowed = ({ wires }: Part): boolean => wires.some((wire) => state.record.wires.includes(wire));
  return parts.filter((part) => {
    const visits = steps.filter(({ nodeId }) => nodeId === part.nodeId);
    if (part.kind === 'step') return visits.length === 0;
    if (part.isExhausted) return !wasFollowed(part);
    if (part.kind === 'failure') return !visits.some(({ failed }) => failed);
    // History knows a branch by its label. Where two share one, the wires tell them apart.
    const { label } = stepOf(stage.plan, part.nodeId)?.exits.find(({ port }) => port === part.port) ?? {};
    const isChosen = visits.some(({ branch, failed }) => !failed && branch === label);
    return !isChosen || (part.branch !== label && part.wires.length > 0 && !wasFollowed(part));
  });
}

export function coverageOf(stage: Stage, walks: Walk[]): Coverage {
  const parts = partsOf(stage);
  return { parts, missed: walks.reduce((left, walk) => missedBy(walk, left), parts) };
}

export function partInWords({ kind, step, branch, isExhausted }: Part): string {
  if (isExhausted) return `the way on from "${step}" once its loop is spent`;
  if (kind === 'branch') return `the branch "${branch}" of "${step}"`;
  return kind === 'step' ? `the step "${step}"` : `the failure path of "${step}"`;
}
