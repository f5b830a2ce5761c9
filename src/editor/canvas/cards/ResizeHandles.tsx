import type { ReactNode } from 'react';
import { NodeResizer, type ResizeParams } from 'reactflow';
import { resizeNode } from '../../../workflow/edits/arrange.ts';
import { nodeOf } from '../../../workflow/flows.ts';
import type { Rect } from '../../../workflow/geometry.ts';
import { isGroup } from '../../../workflow/node.ts';
import { arrangeByHand } from '../../commands/layout.ts';
import { applyEdit } from '../../store/document.ts';
import { currentFlow, useView } from '../../store/view.ts';
import { endGesture, useGesture } from '../gesture-state.ts';
import styles from './Card.module.css';

function finishResize(): void {
  const { resize } = useGesture.getState();
  endGesture();
  if (!resize) return;
  // Automatic layout sets the size of a group, so resizing one switches it off. A note can have any size.
  const apply = isGroup(nodeOf(currentFlow(), resize.id)) ? arrangeByHand : applyEdit;
  apply((workflow) => resizeNode(workflow, resize.id, resize.rect, useView.getState().flowId));
}

function wholePixels({ x, y, width, height }: ResizeParams): Rect {
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

/**
 * React Flow restarts a resize whenever its handler changes, so all nodes share this one. It finds the node through the
 * selection, because the handles are shown only when one node is selected.
 */
function followResize(_event: unknown, size: ResizeParams): void {
  const [id] = useView.getState().selectedNodes;
  if (id !== undefined) useGesture.setState({ resize: { id, rect: wholePixels(size) } });
}

export default function ResizeHandles(): ReactNode {
  return (
    <NodeResizer
      minWidth={120}
      minHeight={60}
      lineClassName={styles.resizeLine}
      handleClassName={styles.resizeHandle}
      onResize={followResize}
      onResizeEnd={finishResize}
    />
  );
}
