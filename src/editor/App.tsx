import { type ReactNode, useEffect } from 'react';
import styles from './App.module.css';
import { Editor } from './Editor.tsx';
import { saveNow, startAutosave } from './files/autosave.ts';
import { DropTarget } from './files/DropTarget.tsx';
import { FileDialogs } from './files/FileDialogs.tsx';
import { FileNotices } from './files/FileNotices.tsx';
import { navigateToCurrentAddress, useScreen } from './files/navigation.ts';
import { Unopened } from './files/Unopened.tsx';
import { extraOnDemand, loadEarlyParts, panelOnDemand } from './store/on-demand.tsx';
import { CrashBoundary } from './ui/CrashBoundary.tsx';
import { finishTyping } from './ui/typing.ts';

const Home = panelOnDemand(() => import('./home/Home.tsx'), { early: true });
const Reader = panelOnDemand(() => import('./Reader.tsx'));
const TooltipLayer = extraOnDemand(() => import('./ui/TooltipLayer.tsx'));

function saveOnShortcut(event: KeyboardEvent): void {
  const hasOnlyModKey = (event.metaKey || event.ctrlKey) && !event.shiftKey && !event.altKey;
  if (!hasOnlyModKey || event.key.toLowerCase() !== 's') return;
  event.preventDefault();
  finishTyping();
  void saveNow();
}

function listenForSaveShortcut(): () => void {
  addEventListener('keydown', saveOnShortcut);
  return () => removeEventListener('keydown', saveOnShortcut);
}

/** Shows the screen that the page's URL names, now and after Back or Forward, until the returned function is called. */
function followAddress(): () => void {
  addEventListener('popstate', navigateToCurrentAddress);
  void navigateToCurrentAddress();
  return () => removeEventListener('popstate', navigateToCurrentAddress);
}

export function App(): ReactNode {
  const { screen } = useScreen();
  useEffect(loadEarlyParts, []);
  useEffect(startAutosave, []);
  useEffect(listenForSaveShortcut, []);
  useEffect(followAddress, []);
  return (
    <>
      {screen.name === 'home' && <Home />}
      {screen.name === 'link' && <Reader key={screen.link} link={screen.link} />}
      {screen.name === 'unopened' && (
        <div className={styles.centred}>
          <Unopened file={screen.file} message={screen.message} />
        </div>
      )}
      {screen.name === 'editor' && (
        <div className={styles.editor}>
          <FileNotices />
          <div>
            {/* The editor has its own error boundary, so that saving continues if it crashes. */}
            <CrashBoundary>
              <Editor />
            </CrashBoundary>
          </div>
        </div>
      )}
      <DropTarget />
      <FileDialogs />
      <TooltipLayer />
    </>
  );
}
