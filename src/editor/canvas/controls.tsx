import { ChevronRight, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'reactflow';
import { removeSubFlow } from '../../workflow/edits/flow.ts';
import { callersBySubFlow } from '../../workflow/flows.ts';
import type { Size } from '../../workflow/geometry.ts';
import { isEnd, isStart } from '../../workflow/node.ts';
import { CommandButton } from '../commands/CommandControls.tsx';
import { shortcutOf } from '../commands/command.ts';
import { toggleAutoLayout } from '../commands/layout.ts';
import { COMMANDS } from '../commands/registry.ts';
import { resetZoom } from '../scene/camera.ts';
import { applyAndNotify, useDocument, useIsReadOnly } from '../store/document.ts';
import { MAIN_FLOW_ID, openFlow, showEarlier, useFlow, useView } from '../store/view.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Badge } from '../ui/Feedback.tsx';
import styles from './Canvas.module.css';
import { useDrawnPart } from './culling.ts';

const LONG_FLOW_WIDTH = 2800;

/** Whether a flow is too long to read when all of it is in view. The Tidy command would wrap it into rows. */
const isThinStrip = ({ width, height }: Size): boolean => width > LONG_FLOW_WIDTH && width > 4 * height;

export function ZoomControls(): ReactNode {
  const isReadOnly = useIsReadOnly();
  const hasAutoLayout = useDocument(({ workflow }) => workflow.autoLayout === true);
  // Where Tidy would help most, its button gets a label to draw attention to it.
  const suggestsTidy = useDrawnPart(({ drawnPart }) => drawnPart !== undefined && isThinStrip(drawnPart.scene.bounds));
  const percent = useStore(({ transform: [, , zoom] }) => Math.round(zoom * 100));
  return (
    <div className={styles.zoom}>
      <CommandButton id="zoomOut" />
      <Button
        variant="ghost"
        size="small"
        className={styles.percent}
        aria-label={`${percent}%: reset zoom`}
        onClick={resetZoom}
      >
        {percent}%
      </Button>
      <CommandButton id="zoomIn" />
      <CommandButton id="fit" />
      {!isReadOnly && (
        <IconButton
          icon={COMMANDS.autoLayout.icon}
          label="Automatic layout"
          shortcut={shortcutOf(COMMANDS.autoLayout)}
          aria-pressed={hasAutoLayout}
          onClick={toggleAutoLayout}
        />
      )}
      {!isReadOnly && !hasAutoLayout && <CommandButton id="layout" labelled={suggestsTidy} />}
    </div>
  );
}

function SubFlowBreadcrumb({ flowId }: { flowId: string }): ReactNode {
  const name = useDocument(({ workflow }) => workflow.subAgentFlows?.find(({ id }) => id === flowId)?.name);
  const callerCount = useDocument(({ workflow }) => callersBySubFlow(workflow).get(flowId)?.length ?? 0);

  function deleteSubFlow(): void {
    applyAndNotify(`Deleted the sub-flow “${name}”`, (workflow) => removeSubFlow(workflow, flowId));
  }

  return (
    <nav className={styles.breadcrumb} aria-label="Breadcrumb">
      <Button variant="ghost" size="small" onClick={() => openFlow(MAIN_FLOW_ID)}>
        Main flow
      </Button>
      <ChevronRight />
      <span aria-current="page">{name}</span>
      {callerCount > 1 && <Badge>Run by {callerCount} steps</Badge>}
      {callerCount === 0 && (
        <>
          <Badge tone="warning">No step runs it</Badge>
          <Button variant="ghost" size="small" icon={Trash2} onClick={deleteSubFlow}>
            Delete sub-flow
          </Button>
        </>
      )}
    </nav>
  );
}

/**
 * Says which flow is shown, unless it is the main one, and gives a hint in an empty flow. While the canvas shows an
 * earlier revision of the workflow, it says that instead, and offers the way back.
 */
export function FlowHeader(): ReactNode {
  const flowId = useView((view) => view.flowId);
  const isReadOnly = useIsReadOnly();
  const isEmpty = useFlow(({ nodes }) => nodes.every((node) => isStart(node) || isEnd(node)));
  const showsEarlier = useView(({ earlier }) => earlier !== undefined);
  if (showsEarlier) {
    return (
      <div className={styles.breadcrumb}>
        <Button variant="ghost" size="small" onClick={() => showEarlier(undefined)}>
          Back to editing
        </Button>
        <Badge tone="warning">The workflow as it was</Badge>
      </div>
    );
  }
  return (
    <>
      {flowId !== undefined && <SubFlowBreadcrumb flowId={flowId} />}
      {isEmpty && !isReadOnly && (
        <p className={styles.hint}>
          <strong>Add the first step</strong>
          Click a step in the palette, drag one onto the wire, or press A.
        </p>
      )}
    </>
  );
}
