import type { ReactNode } from 'react';
import { isOffered, shortcutOf } from '../commands/command.ts';
import { COMMAND_SECTIONS } from '../commands/registry.ts';
import { closeDialog } from '../store/view.ts';
import { Dialog } from '../ui/Dialog.tsx';
import styles from './ShortcutSheet.module.css';

const POINTER = [
  ['Pan', 'Drag or scroll'],
  ['Zoom', shortcutOf({ keys: ['mod+scroll'] })],
  ['Select with a box', 'Shift+Drag'],
  ['Add to the selection', 'Shift+Click'],
  ['Move without snapping', 'Alt+Drag'],
  ['Add a step here', 'Double-click'],
];

export default function ShortcutSheet(): ReactNode {
  const sections = Object.entries(COMMAND_SECTIONS).map(([heading, commands]) => ({
    heading,
    rows: Object.values(commands)
      .filter((command) => command.keys && isOffered(command))
      .map((command) => [command.title, shortcutOf(command)]),
  }));
  return (
    <Dialog
      title="Keyboard shortcuts"
      description="Esc leaves a field and returns to the canvas."
      size="large"
      onClose={closeDialog}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      <div className={styles.columns} tabIndex={0}>
        {[...sections, { heading: 'Pointer', rows: POINTER }].map(({ heading, rows }) => (
          <section key={heading}>
            <h3>{heading}</h3>
            <dl>
              {rows.map(([title, keys]) => (
                <div key={title}>
                  <dt>{title}</dt>
                  <dd>{keys}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
