import {
  AlignEndHorizontal,
  AlignEndVertical,
  AlignHorizontalSpaceBetween,
  AlignStartHorizontal,
  AlignStartVertical,
  AlignVerticalSpaceBetween,
  ArrowDown,
  ArrowLeft,
  ArrowRight,
  ArrowUp,
  LayoutGrid,
  type LucideIcon,
  SquareDashed,
  SquareDashedMousePointer,
  StepBack,
  StepForward,
  Workflow,
} from 'lucide-react';
import { type Alignment, alignNodes } from '../../workflow/edits/align.ts';
import { moveNodesBy } from '../../workflow/edits/arrange.ts';
import { nodesInOrder } from '../../workflow/graph/order.ts';
import { kindOf, titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { GRID } from '../scene/snap.ts';
import { currentWorkflow } from '../store/document.ts';
import { currentFlow, revealNode, select, useView } from '../store/view.ts';
import { counted } from '../ui/format.ts';
import { announce } from '../ui/notices.ts';
import type { EditorCommand } from './command.ts';
import { arrangeByHand, tidyFlow, toggleAutoLayout } from './layout.ts';

const selectionSize = (): number => useView.getState().selectedNodes.size;

function alignCommand(title: string, icon: LucideIcon, alignment: Alignment): EditorCommand {
  // Two cards have only one gap, so spacing them evenly would mean nothing.
  const minSelected = alignment.to === 'spread' ? 3 : 2;
  return {
    title,
    icon,
    enabled: () => selectionSize() >= minSelected,
    run() {
      const { selectedNodes, flowId } = useView.getState();
      arrangeByHand((workflow) => alignNodes(workflow, selectedNodes, alignment, flowId));
      announce('Aligned');
    },
  };
}

export const ALIGN_COMMANDS = {
  alignLeft: alignCommand('Align left edges', AlignStartVertical, { axis: 'x', to: 'start' }),
  alignRight: alignCommand('Align right edges', AlignEndVertical, { axis: 'x', to: 'end' }),
  alignTop: alignCommand('Align top edges', AlignStartHorizontal, { axis: 'y', to: 'start' }),
  alignBottom: alignCommand('Align bottom edges', AlignEndHorizontal, { axis: 'y', to: 'end' }),
  spreadAcross: alignCommand('Space evenly across', AlignHorizontalSpaceBetween, { axis: 'x', to: 'spread' }),
  spreadDown: alignCommand('Space evenly down', AlignVerticalSpaceBetween, { axis: 'y', to: 'spread' }),
};

const ONE_GRID_STEP = {
  left: { x: -GRID, y: 0 },
  right: { x: GRID, y: 0 },
  up: { x: 0, y: -GRID },
  down: { x: 0, y: GRID },
};

function nudgeCommand(direction: keyof typeof ONE_GRID_STEP, icon: LucideIcon): EditorCommand {
  return {
    title: `Move ${direction}`,
    icon,
    keys: [`arrow${direction}`],
    keyScope: 'canvas',
    keyOnly: true,
    enabled: () => selectionSize() > 0,
    run() {
      const { selectedNodes: ids, flowId } = useView.getState();
      // Repeated moves of the same steps share one undo step.
      const mergeKey = `nudge ${[...ids].join()}`;
      arrangeByHand((workflow) => moveNodesBy(workflow, ids, ONE_GRID_STEP[direction], flowId), mergeKey);
      announce(`Moved ${direction}`);
    },
  };
}

/** The step after or before the one that was selected last, in running order. With no selection, it is the first. */
function adjacentStep(direction: 'next' | 'previous'): WorkflowNode | undefined {
  const nodes = nodesInOrder(currentFlow());
  const lastId = [...useView.getState().selectedNodes].at(-1);
  const index = nodes.findIndex(({ id }) => id === lastId);
  if (index < 0) return nodes[0];
  const offset = direction === 'next' ? 1 : -1;
  // This wraps around at both ends, since `at(-1)` is the last step.
  return nodes.at((index + offset) % nodes.length);
}

const describeStep = (node: WorkflowNode): string => `${titleOf(node)}, ${kindOf(node).title}`;

function selectAdjacentStep(direction: 'next' | 'previous'): void {
  const step = adjacentStep(direction);
  if (!step) return;
  revealNode(step.id, useView.getState().flowId);
  announce(describeStep(step));
}

function alsoSelectNextStep(): void {
  const { selectedNodes, flowId } = useView.getState();
  const step = adjacentStep('next');
  if (!step) return;
  revealNode(step.id, flowId);
  // `revealNode` has selected only the new step, so add the earlier selection back. The new step goes last, so that the
  // next key press continues from it.
  const others = [...selectedNodes].filter((id) => id !== step.id);
  select([...others, step.id]);
  announce(`${describeStep(step)}, ${selectionSize()} selected`);
}

function selectAll(): void {
  select(currentFlow().nodes.map(({ id }) => id));
  announce(`Selected ${counted(selectionSize(), 'step')}`);
}

export const ARRANGE_COMMANDS = {
  next: {
    title: 'Select the next step',
    icon: StepForward,
    keys: ['j'],
    worksReadOnly: true,
    run: () => selectAdjacentStep('next'),
  },
  previous: {
    title: 'Select the previous step',
    icon: StepBack,
    keys: ['k'],
    worksReadOnly: true,
    run: () => selectAdjacentStep('previous'),
  },
  extend: {
    title: 'Also select the next step',
    icon: StepForward,
    keys: ['shift+j'],
    keyOnly: true,
    run: alsoSelectNextStep,
  },
  selectAll: {
    title: 'Select all',
    icon: SquareDashedMousePointer,
    keys: ['mod+a'],
    keyScope: 'canvas',
    run: selectAll,
  },
  deselect: {
    title: 'Select nothing',
    icon: SquareDashed,
    keys: ['escape'],
    worksReadOnly: true,
    keyScope: 'canvas',
    keyOnly: true,
    run: () => select([]),
  },
  moveLeft: nudgeCommand('left', ArrowLeft),
  moveRight: nudgeCommand('right', ArrowRight),
  moveUp: nudgeCommand('up', ArrowUp),
  moveDown: nudgeCommand('down', ArrowDown),
  ...ALIGN_COMMANDS,
  layout: {
    title: 'Tidy the layout',
    icon: LayoutGrid,
    keys: ['l'],
    enabled: () => !currentWorkflow().autoLayout,
    run: tidyFlow,
  },
  autoLayout: { title: 'Switch automatic layout on or off', icon: Workflow, keys: ['shift+l'], run: toggleAutoLayout },
} satisfies Record<string, EditorCommand>;
