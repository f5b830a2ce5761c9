import type { ReactNode } from 'react';
import type { NodeProps } from 'reactflow';
import { nodesById } from '../../../workflow/flows.ts';
import { sizeOf } from '../../../workflow/geometry.ts';
import { type NodeOf, titleOf, type WorkflowNode } from '../../../workflow/node.ts';
import { useIsReadOnly } from '../../store/document.ts';
import { panelOnDemand } from '../../store/on-demand.tsx';
import { useFlow, useView } from '../../store/view.ts';
import { classes } from '../../ui/classes.ts';
import { useDrawnPart } from '../culling.ts';
import { useGesture } from '../gesture-state.ts';
import styles from './Card.module.css';
import { CardBadges } from './CardBadges.tsx';

const ResizeHandles = panelOnDemand(() => import('./ResizeHandles.tsx'), { early: true });

interface ResizableProps {
  node: WorkflowNode;
  className?: string;
  children: ReactNode;
}

function Resizable({ node, className, children }: ResizableProps): ReactNode {
  const duringResize = useGesture(({ resize }) => (resize?.id === node.id ? resize.rect : undefined));
  const isReadOnly = useIsReadOnly();
  const isOnlySelection = useView(({ selectedNodes }) => selectedNodes.size === 1 && selectedNodes.has(node.id));
  // Automatic layout sets the size of a group, so the scene knows it better than the file.
  const inScene = useDrawnPart(({ drawnPart }) => drawnPart?.scene.boxes.get(node.id)?.rect);
  const { width, height } = duringResize ?? inScene ?? sizeOf(node);
  return (
    <>
      <div className={className} style={{ width, height }} data-kind={node.type}>
        {children}
      </div>
      {isOnlySelection && !isReadOnly && <ResizeHandles />}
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
