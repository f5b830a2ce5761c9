import { type ReactNode, useEffect } from 'react';
import { Canvas } from './canvas/Canvas.tsx';
import { useGesture } from './canvas/gesture-state.ts';
import { listenForKeys } from './commands/keys.ts';
import { Dialogs } from './dialogs/Dialogs.tsx';
import styles from './Editor.module.css';
import { Inspector } from './inspector/Inspector.tsx';
import { Palette } from './Palette.tsx';
import { carryHookTrust } from './panels/hooks/trust.ts';
import { watchRuns } from './panels/runs/watch.ts';
import { SidePanel } from './panels/SidePanel.tsx';
import { watchServers } from './servers/watch.ts';
import { keepValidating } from './store/problems.ts';
import { useView } from './store/view.ts';
import { TopBar } from './TopBar.tsx';
import { CrashBoundary } from './ui/CrashBoundary.tsx';

export function Editor(): ReactNode {
  useEffect(keepValidating, []);
  useEffect(watchServers, []);
  useEffect(watchRuns, []);
  useEffect(carryHookTrust, []);
  useEffect(listenForKeys, []);
  return (
    <div className={styles.editor}>
      <TopBar />
      <div className={styles.palette}>
        <Palette />
      </div>
      <main className={styles.canvas}>
        <Canvas />
      </main>
      <Sidebar />
      <Dialogs />
    </div>
  );
}

function Sidebar(): ReactNode {
  const panel = useView((view) => view.panel);
  const hasSelection = useView(({ selectedNodes, selectedWires }) => selectedNodes.size + selectedWires.size > 0);
  // Opening in mid-drag would narrow the canvas under the pointer.
  const heldBack = useGesture(({ selectedByDrag }) => selectedByDrag);
  return (
    <div className={styles.sidebar}>
      {hasSelection && !heldBack && (
        <div className={styles.inspector}>
          <CrashBoundary>
            <Inspector />
          </CrashBoundary>
        </div>
      )}
      {panel && (
        <div className={styles.panel} tabIndex={-1} data-side-panel>
          <SidePanel name={panel} />
        </div>
      )}
    </div>
  );
}
