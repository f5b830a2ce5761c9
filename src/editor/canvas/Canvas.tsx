import 'reactflow/dist/base.css';
import { type ReactNode, useEffect, useId } from 'react';
import { ReactFlow, ReactFlowProvider, useReactFlow, useStoreApi } from 'reactflow';
import { attachCamera, bringIntoView, keepInView, showBeginning, ZOOM } from '../scene/camera.ts';
import { sceneOf } from '../scene/scene.ts';
import { useDocument, useIsReadOnly, wasOpened } from '../store/document.ts';
import { panelOnDemand } from '../store/on-demand.tsx';
import { useOverlay } from '../store/overlay.ts';
import { currentFlow, useView } from '../store/view.ts';
import styles from './Canvas.module.css';
import { CanvasMenu } from './CanvasMenu.tsx';
import { GroupCard, NoteCard } from './cards/FrameCards.tsx';
import { StepCard } from './cards/StepCard.tsx';
import { FlowHeader, ZoomControls } from './controls.tsx';
import { useDrawnPart } from './culling.ts';
import { Guides } from './Guides.tsx';
import { dragging } from './gestures/dragging.ts';
import { dropping } from './gestures/dropping.ts';
import { followSelectionBox, selecting } from './gestures/selecting.ts';
import { wiring } from './gestures/wiring.ts';
import { Minimap } from './Minimap.tsx';
import { mirrorDocument } from './mirror.ts';
import { Overview } from './Overview.tsx';
import { Backdrop, PanCover, ViewAttributes } from './view-effects.tsx';
import { Wire } from './Wire.tsx';

const ChangeMarks = panelOnDemand(() => import('./ChangeMarks.tsx'));

/** Loads the code that marks changes only if two versions are being compared. */
function ChangeMarksIfComparing(): ReactNode {
  const comparison = useOverlay((overlay) => overlay.comparison);
  return comparison && <ChangeMarks {...comparison} />;
}

const ForEachBodies = panelOnDemand(() => import('./ForEachBodies.tsx'));

/** Loads the code that tints a for-each's body only if the flow has one. */
function ForEachBodiesIfAny(): ReactNode {
  const drawnPart = useDrawnPart(({ drawnPart }) => (drawnPart?.scene.hasForEach ? drawnPart : undefined));
  return drawnPart && <ForEachBodies drawnPart={drawnPart} />;
}

const NODE_TYPES = { step: StepCard, group: GroupCard, note: NoteCard };
const EDGE_TYPES = { wire: Wire };
const LOCKED = { nodesDraggable: false, nodesConnectable: false };
// The two flags are set to true explicitly, because React Flow keeps the last value of a prop that is left out.
const EDITABLE = { nodesDraggable: true, nodesConnectable: true, ...dragging, ...wiring, ...dropping };
// The editor handles keys and the focus itself, so React Flow's own handling of them is switched off.
const WITHOUT_BUILT_IN_KEYS = {
  disableKeyboardA11y: true,
  nodesFocusable: false,
  edgesFocusable: false,
  deleteKeyCode: null,
  multiSelectionKeyCode: null,
  panActivationKeyCode: null,
};

export default function Canvas(): ReactNode {
  const helpId = useId();
  const isReadOnly = useIsReadOnly();
  const showsEarlierRevision = useView(({ earlier }) => earlier !== undefined);
  const isLocked = isReadOnly || showsEarlierRevision;
  return (
    <ReactFlowProvider>
      <div className={styles.frame}>
        <Backdrop />
        <CanvasMenu>
          <div
            className={styles.surface}
            role="application"
            aria-label="Canvas"
            aria-describedby={helpId}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the canvas is one tab stop, with keys of its own
            tabIndex={0}
            data-canvas
          >
            <ReactFlow
              {...selecting}
              {...(isLocked ? LOCKED : EDITABLE)}
              {...WITHOUT_BUILT_IN_KEYS}
              nodeTypes={NODE_TYPES}
              edgeTypes={EDGE_TYPES}
              minZoom={ZOOM.min}
              maxZoom={ZOOM.max}
              nodeDragThreshold={2}
              connectionRadius={24}
              panOnScroll
              panOnScrollSpeed={1}
              zoomOnDoubleClick={false}
              connectOnClick={false}
              elevateNodesOnSelect={false}
            >
              <Overview />
              <ForEachBodiesIfAny />
              <Guides />
              <ChangeMarksIfComparing />
              <StoreConnection />
              <ViewAttributes />
              <PanCover />
            </ReactFlow>
          </div>
        </CanvasMenu>
        <p id={helpId} className={styles.keys}>
          J and K move between steps.{' '}
          {isReadOnly ? 'Enter opens a sub-flow.' : 'A adds, C connects, Enter edits, ? lists every key.'}
        </p>
        <FlowHeader />
        <ZoomControls />
        <Minimap />
      </div>
    </ReactFlowProvider>
  );
}

function revealNode(nodeId: string): void {
  const box = sceneOf(currentFlow()).boxes.get(nodeId);
  // The inspector may be opening, which narrows the canvas. Wait two frames, so that the new width has been measured.
  if (box) requestAnimationFrame(() => requestAnimationFrame(() => bringIntoView(box.rect)));
}

/** Connects React Flow's store to the document, the view and the camera. */
function StoreConnection(): ReactNode {
  const store = useStoreApi();
  const instance = useReactFlow();
  useEffect(() => {
    if (!instance.viewportInitialized) return;
    // The camera must be attached before the view can be moved.
    const detachCamera = attachCamera(store, instance);
    showBeginning();
    const stops = [
      detachCamera,
      mirrorDocument(store),
      followSelectionBox(store),
      keepInView(store),
      useDocument.subscribe((state, before) => {
        if (wasOpened(state, before)) showBeginning();
      }),
      useView.subscribe(({ flowId, reveal }, before) => {
        if (flowId !== before.flowId) showBeginning();
        if (reveal && reveal !== before.reveal) revealNode(reveal.nodeId);
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [store, instance]);
  return null;
}
