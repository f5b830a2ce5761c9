import type { ReactNode } from 'react';
import { type NodeProps, NodeResizer, type ResizeParams } from 'reactflow';
import { resizeNode } from '../../../workflow/edits/arrange.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { type Rect, sizeOf } from '../../../workflow/geometry.ts';
import { type NodeOf, titleOf, type WorkflowNode } from '../../../workflow/node.ts';
import { applyEdit, useIsReadOnly } from '../../store/document.ts';
import { useFlow, useView } from '../../store/view.ts';
import { classes } from '../../ui/classes.ts';
import { endGesture, useGesture } from '../gesture-state.ts';
import styles from './Card.module.css';
import { CardBadges } from './CardBadges.tsx';

function finishResize(): void {
  const { resize } = useGesture.getState();
  endGesture();
  if (resize) applyEdit((workflow) => resizeNode(workflow, resize.id, resize.rect, useView.getState().flowId));
}

function wholePixels({ x, y, width, height }: ResizeParams): Rect {
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

// React Flow restarts a resize whenever its handler changes, so there is one for all nodes.
function followResize(_event: unknown, size: ResizeParams): void {
  const [id] = useView.getState().selectedNodes;
  if (id !== undefined) useGesture.setState({ resize: { id, rect: wholePixels(size) } });
}

function Resizable({
  node,
  className,
  children,
}: {
  node: WorkflowNode;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const live = useGesture(({ resize }) => (resize?.id === node.id ? resize.rect : undefined));
  const isReadOnly = useIsReadOnly();
  const isOnlySelection = useView(({ selectedNodes }) => selectedNodes.size === 1 && selectedNodes.has(node.id));
  const { width, height } = live ?? sizeOf(node);
  return (
    <>
      <div className={className} style={{ width, height }} data-kind={node.type}>
        {children}
      </div>
      {isOnlySelection && !isReadOnly && (
        <NodeResizer
          minWidth={120}
          minHeight={60}
          lineClassName={styles.resizeLine}
          handleClassName={styles.resizeHandle}
          onResize={followResize}
          onResizeEnd={finishResize}
        />
      )}
    </>
  );
}

export function GroupCard({ id }: NodeProps): ReactNode {
  const node = useFlow((flow) => nodesById(flow).get(id));
  return (
    node && (
      <Resizable node={node} className={classes(styles.group, node.disabled && styles.disabled)}>
        <div className={styles.groupHead}>{titleOf(node)}</div>
        <CardBadges node={node} />
      </Resizable>
    )
  );
}

export function NoteCard({ id }: NodeProps): ReactNode {
  const node = useFlow((flow) => nodesById(flow).get(id) as NodeOf<'note'> | undefined);
  return (
    node && (
      <Resizable node={node} className={styles.note}>
        {node.data.label && <strong>{node.data.label}</strong>}
        {node.data.text || <span className={styles.empty}>Double-click to write a note</span>}
      </Resizable>
    )
  );
}
