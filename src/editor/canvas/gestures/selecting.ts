import type { MouseEvent } from 'react';
import type { ReactFlowProps } from 'reactflow';
import { encloses, overlaps, type Rect } from '../../../workflow/geometry.ts';
import { isGroup } from '../../../workflow/node.ts';
import { editStep } from '../../commands/steps.ts';
import { centreViewOn, toFlowPoint, ZOOM } from '../../scene/camera.ts';
import type { Box } from '../../scene/scene.ts';
import { openDialog, select, useView } from '../../store/view.ts';
import { useDrawnPart } from '../culling.ts';
import { usePointer } from '../gesture-state.ts';
import { allBoxes, boxAt } from '../hit-test.ts';
import type { FlowStore } from '../view-effects.tsx';

const extendsSelection = (event: MouseEvent): boolean => event.shiftKey || event.metaKey || event.ctrlKey;
const inOverview = (): boolean => Boolean(useDrawnPart.getState().drawnPart?.overview);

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
    // The overview's cards are only painted, so React Flow reports a click on one as a click on the background.
    const painted = inOverview() ? boxAt(toFlowPoint(event)) : undefined;
    if (painted) clickNode(event, painted.id);
    else if (!extendsSelection(event)) select([]);
  },
  /** In the overview, a double click zooms in. On the empty background, it offers to add a step there. */
  onDoubleClick(event) {
    if (inOverview()) centreViewOn(toFlowPoint(event), ZOOM.working);
    else if (event.target instanceof Element && event.target.matches('.react-flow__pane')) {
      openDialog({ name: 'addStep', placement: { at: toFlowPoint(event) } });
    }
  },
};

/** A selection box selects the cards that it touches, and the groups that it encloses. */
function selectWithin(area: Rect): void {
  const isSelected = ({ node, rect }: Box): boolean => (isGroup(node) ? encloses(area, rect) : overlaps(area, rect));
  const selected = allBoxes().filter(isSelected);
  select(selected.map(({ id }) => id));
}

/** Selects what is in the selection box whenever one is released, until the returned function is called. */
export function followSelectionBox(store: FlowStore): () => void {
  return store.subscribe((state, before) => {
    // React Flow clears the box when the pointer is released. A box with no width was only a click.
    const released = state.userSelectionRect ? undefined : before.userSelectionRect;
    if (!released?.width) return;
    // Hide the frame that React Flow draws around its own selection.
    store.setState({ nodesSelectionActive: false });
    // The box is in screen pixels, and the cards are in the flow's coordinates.
    const [left, top, zoom] = state.transform;
    selectWithin({
      x: (released.x - left) / zoom,
      y: (released.y - top) / zoom,
      width: released.width / zoom,
      height: released.height / zoom,
    });
  });
}
