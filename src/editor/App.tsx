import { lazy, type ReactNode, Suspense, useEffect } from 'react';
import styles from './App.module.css';
import { Editor } from './Editor.tsx';
import { useFileDialog } from './files/actions.ts';
import { saveNow, startAutosave } from './files/autosave.ts';
import { DropTarget } from './files/DropTarget.tsx';
import { FileNotices } from './files/FileNotices.tsx';
import { showAddress, useScreen } from './files/navigation.ts';
import { Unopened } from './files/Unopened.tsx';
import { Home } from './home/Home.tsx';
import { CrashBoundary } from './ui/CrashBoundary.tsx';

const FileDialogs = lazy(() => import('./files/FileDialogs.tsx'));

function saveOnShortcut(event: KeyboardEvent): void {
  if (!(event.metaKey || event.ctrlKey) || event.shiftKey || event.altKey || event.key !== 's') return;
  event.preventDefault();
  void saveNow();
}

export function App(): ReactNode {
  const { screen } = useScreen();
  const hasDialog = useFileDialog(({ dialog }) => dialog !== undefined);

  useEffect(() => {
    const stopAutosave = startAutosave();
    addEventListener('popstate', showAddress);
    addEventListener('keydown', saveOnShortcut);
    void showAddress();
    return () => {
      stopAutosave();
      removeEventListener('popstate', showAddress);
      removeEventListener('keydown', saveOnShortcut);
    };
  }, []);

  // Each part has its own boundary, so that saving outlives a fault in any of them.
  return (
    <>
      {screen.name === 'home' && <Home />}
      {screen.name === 'unopened' && (
        <div className={styles.centred}>
          <Unopened file={screen.file} message={screen.message} />
        </div>
      )}
      {screen.name === 'editor' && (
        <div className={styles.editor}>
          <FileNotices />
          <div>
            <CrashBoundary>
              <Editor />
            </CrashBoundary>
          </div>
        </div>
      )}
      <DropTarget />
      {hasDialog && (
        <CrashBoundary>
          <Suspense>
            <FileDialogs />
          </Suspense>
        </CrashBoundary>
      )}
    </>
  );
}
