import { Fragment, type ReactNode, useSyncExternalStore } from 'react';
import type { Point } from '../../workflow/geometry.ts';
import { useDocument } from '../store/document.ts';
import { useView } from '../store/view.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { keepFocusNear } from '../ui/keep-focus.ts';
import { MenuItem, MenuSeparator } from '../ui/Menu.tsx';
import { isEnabled, shortcutOf } from './command.ts';
import { COMMANDS, type CommandId } from './registry.ts';

/** Whether a command is enabled depends on the document and the view. */
function subscribe(listener: () => void): () => void {
  const stops = [useDocument.subscribe(listener), useView.subscribe(listener)];
  return () => {
    for (const stop of stops) stop();
  };
}

interface CommandButtonProps {
  id: CommandId;
  size?: 'small';
  /** Shows the command's title beside its icon. */
  labelled?: boolean;
}

export function CommandButton({ id, size, labelled }: CommandButtonProps): ReactNode {
  const command = COMMANDS[id];
  const enabled = useSyncExternalStore(subscribe, () => isEnabled(command));
  const common = {
    icon: command.icon,
    size,
    disabled: !enabled,
    'data-repeats': command.repeats,
    onClick: () => command.run(),
  };
  if (!labelled) return <IconButton {...common} label={command.title} shortcut={shortcutOf(command)} />;
  // The command may disable or remove its own button. `IconButton` already keeps the focus nearby in that case.
  return (
    <Button {...common} onClickCapture={({ currentTarget }) => keepFocusNear(currentTarget)}>
      {command.title}
    </Button>
  );
}

/** Menu items for the commands that are enabled. */
export function CommandItems({ sections, at }: { sections: CommandId[][]; at?: Point }): ReactNode {
  const available = sections.map((ids) => ids.filter((id) => isEnabled(COMMANDS[id]))).filter((ids) => ids.length > 0);
  return available.map((ids, index) => (
    <Fragment key={ids[0]}>
      {index > 0 && <MenuSeparator />}
      {ids.map((id) => (
        <MenuItem
          key={id}
          icon={COMMANDS[id].icon}
          shortcut={shortcutOf(COMMANDS[id])}
          onSelect={() => COMMANDS[id].run(at)}
        >
          {COMMANDS[id].title}
        </MenuItem>
      ))}
    </Fragment>
  ));
}
