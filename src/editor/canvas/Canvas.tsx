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
import { useStage } from './culling.ts';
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

function Comparison(): ReactNode {
  const comparison = useOverlay((overlay) => overlay.comparison);
  return comparison && <ChangeMarks {...comparison} />;
}

const ForEachBodies = panelOnDemand(() => import('./ForEachBodies.tsx'));

/** Loads the code that tints a for-each's body only if the flow has one. */
function Bodies(): ReactNode {
  const stage = useStage(({ stage }) => (stage?.scene.hasForEach ? stage : undefined));
  return stage && <ForEachBodies stage={stage} />;
}

const NODE_TYPES = { step: StepCard, group: GroupCard, note: NoteCard };
const EDGE_TYPES = { wire: Wire };
const LOCKED = { nodesDraggable: false, nodesConnectable: false };
// The two flags are set to true explicitly, because React Flow keeps the last value of a prop that is left out.
const EDITABLE = { nodesDraggable: true, nodesConnectable: true, ...dragging, ...wiring, ...dropping };

export default function Canvas(): ReactNode {
  const helpId = useId();
  const isReadOnly = useIsReadOnly();
  const showsEarlier = useView(({ earlier }) => earlier !== undefined);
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
              {...(isReadOnly || showsEarlier ? LOCKED : EDITABLE)}
              nodeTypes={NODE_TYPES}
              edgeTypes={EDGE_TYPES}
              minZoom={ZOOM.min}
              maxZoom={ZOOM.max}
              nodeDragThreshold={2}
              connectionRadius={24}
              panOnScroll
              panOnScrollSpeed={1}
              panActivationKeyCode={null}
              zoomOnDoubleClick={false}
              connectOnClick={false}
              elevateNodesOnSelect={false}
              nodesFocusable={false}
              edgesFocusable={false}
              disableKeyboardA11y
              deleteKeyCode={null}
              multiSelectionKeyCode={null}
            >
              <Overview />
              <Bodies />
              <Guides />
              <Comparison />
              <Synchronise />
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

/** Brings the node that `reveal` names into view. */
function revealRequested(): void {
  const { reveal } = useView.getState();
  const box = sceneOf(currentFlow()).boxes.get(reveal?.nodeId ?? '');
  // The inspector may be opening, which narrows the canvas. Wait two frames, so that the new width has been measured.
  if (box) requestAnimationFrame(() => requestAnimationFrame(() => bringIntoView(box.rect)));
}

/** Connects React Flow's store to the document, the view and the camera. */
function Synchronise(): ReactNode {
  const store = useStoreApi();
  const instance = useReactFlow();
  useEffect(() => {
    if (!instance.viewportInitialized) return;
    const detach = attachCamera(store, instance);
    showBeginning();
    const stops = [
      detach,
      mirrorDocument(store),
      followSelectionBox(store),
      keepInView(store),
      useDocument.subscribe((state, before) => {
        if (wasOpened(state, before)) showBeginning();
      }),
      useView.subscribe(({ flowId, reveal }, before) => {
        if (flowId !== before.flowId) showBeginning();
        if (reveal !== before.reveal) revealRequested();
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [store, instance]);
  return null;
}
