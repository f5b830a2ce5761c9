import { type MouseEvent, type ReactNode, useState } from 'react';
import { createPortal } from 'react-dom';
import type { Point } from '../../workflow/geometry.ts';
import { CommandItems } from '../commands/CommandControls.tsx';
import { focusCanvas } from '../commands/focus.ts';
import type { CommandId } from '../commands/registry.ts';
import { toFlowPoint } from '../scene/camera.ts';
import { useDocument } from '../store/document.ts';
import { select, useView } from '../store/view.ts';
import { Menu } from '../ui/Menu.tsx';
import { floatingLayer } from '../ui/Tooltip.tsx';
import styles from './Canvas.module.css';

const SECTIONS: Record<'nodes' | 'wires' | 'pane', CommandId[][]> = {
  nodes: [
    ['edit', 'add', 'connect', 'changeKind', 'join'],
    ['cut', 'copy', 'duplicate'],
    ['disable', 'group', 'ungroup', 'extract', 'extractWorkflow', 'alignLeft', 'alignTop'],
    ['delete', 'deleteWithWires'],
  ],
  wires: [['add'], ['delete']],
  pane: [
    ['add', 'paste', 'selectAll'],
    ['layout', 'fit'],
    ['exportPng', 'exportSvg'],
  ],
};

/** Which menu to show. A read-only workflow always gets the background's menu, since the other two are for editing. */
function menuSubject(): keyof typeof SECTIONS {
  const { selectedNodes, selectedWires } = useView.getState();
  if (useDocument.getState().isReadOnly) return 'pane';
  if (selectedNodes.size > 0) return 'nodes';
  return selectedWires.size > 0 ? 'wires' : 'pane';
}

/** Selects what was right-clicked. A click on a card that is selected already keeps the rest of the selection. */
function selectTarget(target: Element): void {
  // The menu key sends its event to the canvas itself, which has the focus. The selection then stays as it is.
  const isFromKeyboard = target.matches('[data-canvas]');
  if (isFromKeyboard) return;
  const nodeId = target.closest('.react-flow__node')?.getAttribute('data-id');
  if (nodeId) {
    const isSelected = useView.getState().selectedNodes.has(nodeId);
    if (!isSelected) select([nodeId]);
    return;
  }
  const wireId = target.closest('[data-wire]')?.getAttribute('data-wire');
  const wireIds = wireId ? [wireId] : [];
  select([], wireIds);
}

interface OpenMenu {
  sections: CommandId[][];
  /** Where the menu appears in the window. */
  position: { left: number; top: number };
  /** The same place in the flow's coordinates, for commands such as Add and Paste. */
  flowPoint: Point;
}

/** The context menu for what was clicked, or for the selection if it is opened with the keyboard. */
export function CanvasMenu({ children }: { children: ReactNode }): ReactNode {
  const [menu, setMenu] = useState<OpenMenu>();

  function open(event: MouseEvent): void {
    event.preventDefault();
    if (!(event.target instanceof Element)) return;
    selectTarget(event.target);
    const sections = SECTIONS[menuSubject()];
    setMenu({ sections, position: { left: event.clientX, top: event.clientY }, flowPoint: toFlowPoint(event) });
  }

  function close(): void {
    setMenu(undefined);
    // Give the focus back to the canvas, unless the chosen command has moved it somewhere else by then.
    setTimeout(() => {
      if (document.activeElement === document.body) focusCanvas();
    });
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only handles events from the canvas inside it
    <div className={styles.context} onContextMenu={open}>
      {children}
      {menu &&
        createPortal(
          <Menu
            align="start"
            onDismiss={close}
            // A menu opens beside its trigger, so a button with no size is put at the pointer.
            trigger={
              <button type="button" aria-label="Canvas menu" className={styles.menuAnchor} style={menu.position} />
            }
          >
            <CommandItems sections={menu.sections} at={menu.flowPoint} />
          </Menu>,
          floatingLayer,
        )}
    </div>
  );
}
