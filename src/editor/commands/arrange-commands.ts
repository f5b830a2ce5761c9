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
import { kindOf, titleOf } from '../../workflow/node.ts';
import { GRID } from '../scene/snap.ts';
import { currentWorkflow } from '../store/document.ts';
import { currentFlow, revealNode, select, useView } from '../store/view.ts';
import { counted } from '../ui/format.ts';
import { announce } from '../ui/notices.ts';
import type { EditorCommand } from './command.ts';
import { arrangeByHand, tidyFlow, toggleAutoLayout } from './layout.ts';

function alignCommand(title: string, icon: LucideIcon, alignment: Alignment): EditorCommand {
  return {
    title,
    icon,
    enabled: () => useView.getState().selectedNodes.size >= (alignment.to === 'spread' ? 3 : 2),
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

const selectionSize = (): number => useView.getState().selectedNodes.size;

function nudgeCommand(
  direction: 'left' | 'right' | 'up' | 'down',
  icon: LucideIcon,
  x: number,
  y: number,
): EditorCommand {
  return {
    title: `Move ${direction}`,
    icon,
    keys: [`arrow${direction}`],
    keyScope: 'canvas',
    keyOnly: true,
    enabled: () => selectionSize() > 0,
    run() {
      const { selectedNodes: ids, flowId } = useView.getState();
      arrangeByHand(
        (workflow) => moveNodesBy(workflow, ids, { x: x * GRID, y: y * GRID }, flowId),
        `nudge ${[...ids].join()}`,
      );
      announce(`Moved ${direction}`);
    },
  };
}

function selectAdjacentStep(by: 1 | -1, extend: boolean): void {
  const flow = currentFlow();
  const { selectedNodes: selected, flowId } = useView.getState();
  const nodes = nodesInOrder(flow);
  const lastId = [...selected].at(-1);
  const index = nodes.findIndex(({ id }) => id === lastId);
  const next = nodes.at(index < 0 ? 0 : (index + by) % nodes.length);
  if (!next) return;
  revealNode(next.id, flowId);
  if (extend) select([...[...selected].filter((id) => id !== next.id), next.id]);
  announce(`${titleOf(next)}, ${kindOf(next).title}${extend ? `, ${selectionSize()} selected` : ''}`);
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
    run: () => selectAdjacentStep(1, false),
  },
  previous: {
    title: 'Select the previous step',
    icon: StepBack,
    keys: ['k'],
    worksReadOnly: true,
    run: () => selectAdjacentStep(-1, false),
  },
  extend: {
    title: 'Also select the next step',
    icon: StepForward,
    keys: ['shift+j'],
    keyOnly: true,
    run: () => selectAdjacentStep(1, true),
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
  moveLeft: nudgeCommand('left', ArrowLeft, -1, 0),
  moveRight: nudgeCommand('right', ArrowRight, 1, 0),
  moveUp: nudgeCommand('up', ArrowUp, 0, -1),
  moveDown: nudgeCommand('down', ArrowDown, 0, 1),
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
