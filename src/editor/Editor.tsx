import { type ReactNode, useEffect } from 'react';
import { CommandButton } from './commands/CommandControls.tsx';
import { listenForKeys } from './commands/keys.ts';
import { Dialogs } from './dialogs/Dialogs.tsx';
import styles from './Editor.module.css';
import { watchLibrary } from './kinds/use-library.ts';
import { Palette } from './Palette.tsx';
import { keepHookTrustAcrossEdits } from './panels/hooks/trust.ts';
import { watchLaunch } from './panels/run/store.ts';
import { watchRuns } from './panels/runs/watch.ts';
import { Sidebar } from './Sidebar.tsx';
import { watchServers } from './servers/watch.ts';
import { watchAttachments } from './store/attachments.ts';
import { watchCalled } from './store/called.ts';
import { keepTrustAcrossEdits } from './store/command-trust.ts';
import { panelOnDemand } from './store/on-demand.tsx';
import { keepValidating } from './store/problems.ts';
import { watchSecrets } from './store/secrets.ts';
import { TopBar } from './TopBar.tsx';

// The home page does not need React Flow.
const Canvas = panelOnDemand(() => import('./canvas/Canvas.tsx'), { early: true });

export function Editor(): ReactNode {
  useEffect(keepValidating, []);
  useEffect(watchCalled, []);
  useEffect(watchServers, []);
  useEffect(watchLibrary, []);
  useEffect(watchAttachments, []);
  useEffect(watchSecrets, []);
  useEffect(watchRuns, []);
  useEffect(watchLaunch, []);
  useEffect(keepHookTrustAcrossEdits, []);
  useEffect(keepTrustAcrossEdits, []);
  useEffect(listenForKeys, []);
  return (
    <div className={styles.editor}>
      <TopBar />
      <div className={styles.palette}>
        <Palette />
      </div>
      <main className={styles.canvas}>
        <Canvas />
        <div className={styles.addStep}>
          <CommandButton id="add" labelled />
        </div>
      </main>
      <Sidebar />
      <Dialogs />
    </div>
  );
}
