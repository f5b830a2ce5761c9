import {
  AlignEndHorizontal,
  AlignEndVertical,
  AlignHorizontalSpaceBetween,
  AlignStartHorizontal,
  AlignStartVertical,
  AlignVerticalSpaceBetween,
  type LucideIcon,
} from 'lucide-react';
import { type Alignment, alignNodes } from '../../workflow/edits/align.ts';
import { applyEdit } from '../store/document.ts';
import { useView } from '../store/view.ts';
import { announce } from '../ui/notices.ts';
import type { Command } from './command.ts';

function alignCommand(title: string, icon: LucideIcon, alignment: Alignment): Command {
  return {
    title,
    icon,
    enabled: () => useView.getState().selectedNodes.size >= (alignment.to === 'spread' ? 3 : 2),
    run() {
      const { selectedNodes, flowId } = useView.getState();
      applyEdit((workflow) => alignNodes(workflow, selectedNodes, alignment, flowId));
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
