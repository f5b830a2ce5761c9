import type { MouseEvent } from 'react';
import type { ReactFlowProps } from 'reactflow';
import { contains, overlaps, type Rect } from '../../../workflow/geometry.ts';
import { isGroup } from '../../../workflow/node.ts';
import { editStep } from '../../commands/steps.ts';
import { centreViewOn, toFlowPoint, ZOOM } from '../../scene/camera.ts';
import { openDialog, select, useView } from '../../store/view.ts';
import { useStage } from '../culling.ts';
import { usePointer } from '../gesture-state.ts';
import { boxAt } from '../hit-test.ts';
import type { FlowStore } from '../mirror.ts';

const extendsSelection = (event: MouseEvent): boolean => event.shiftKey || event.metaKey || event.ctrlKey;
const inOverview = (): boolean => Boolean(useStage.getState().stage?.overview);

function toggled(ids: ReadonlySet<string>, id: string): string[] {
  return ids.has(id) ? [...ids].filter((other) => other !== id) : [...ids, id];
}

function clickNode(event: MouseEvent, id: string): void {
  const { selectedNodes, selectedWires } = useView.getState();
  if (extendsSelection(event)) select(toggled(selectedNodes, id), selectedWires);
  else select([id]);
}

/** We keep the selection ourselves, because React Flow knows only the nodes that are rendered. */
export const selecting: ReactFlowProps = {
  onNodeClick: (event, { id }) => clickNode(event, id),
  onNodeDoubleClick: (_event, { id }) => editStep(id),
  onNodeMouseEnter: (_event, { id }) => usePointer.setState({ nodeId: id }),
  onNodeMouseLeave: () => usePointer.setState({ nodeId: undefined }),
  onEdgeClick(event, { id }) {
    const { selectedNodes, selectedWires } = useView.getState();
    if (extendsSelection(event)) select(selectedNodes, toggled(selectedWires, id));
    else select([], [id]);
  },
  onEdgeDoubleClick: (_event, { id }) => openDialog({ name: 'addStep', placement: { wireId: id } }),
  onPaneClick(event) {
    const painted = inOverview() ? boxAt(toFlowPoint(event)) : undefined;
    if (painted) clickNode(event, painted.id);
    else if (!extendsSelection(event)) select([]);
  },
  onDoubleClick(event) {
    if (inOverview()) centreViewOn(toFlowPoint(event), ZOOM.working);
    else if (event.target instanceof Element && event.target.matches('.react-flow__pane')) {
      openDialog({ name: 'addStep', placement: { at: toFlowPoint(event) } });
    }
  },
};

/** When the selection box is released, selects the cards that it touches and the groups that it encloses. */
export function followSelectionBox(store: FlowStore): () => void {
  return store.subscribe(({ userSelectionRect, transform: [left, top, zoom] }, { userSelectionRect: box }) => {
    if (userSelectionRect || !box?.width) return;
    const area = {
      x: (box.x - left) / zoom,
      y: (box.y - top) / zoom,
      width: box.width / zoom,
      height: box.height / zoom,
    };
    const encloses = (rect: Rect): boolean =>
      contains(area, rect) && contains(area, { x: rect.x + rect.width, y: rect.y + rect.height });
    const boxes = [...(useStage.getState().stage?.scene.boxes.values() ?? [])];
    store.setState({ nodesSelectionActive: false });
    select(
      boxes.filter(({ node, rect }) => (isGroup(node) ? encloses(rect) : overlaps(rect, area))).map(({ id }) => id),
    );
  });
}
