import { Copy, Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { MenuItem, MenuSeparator } from '../ui/Menu.tsx';
import { deleteWorkflow, duplicateWorkflow, showFileDialog } from './actions.ts';

interface FileMenuItemsProps {
  file: string;
  name: string;
  readable: boolean;
  savable: boolean;
  /** More items, which go above Delete. */
  children?: ReactNode;
}

export function FileMenuItems({ file, name, readable, savable, children }: FileMenuItemsProps): ReactNode {
  return (
    <>
      {readable && savable && (
        <MenuItem icon={Pencil} onSelect={() => showFileDialog({ name: 'rename', file, currentName: name })}>
          Rename…
        </MenuItem>
      )}
      {readable && (
        <MenuItem icon={Copy} onSelect={() => duplicateWorkflow(file)}>
          Duplicate
        </MenuItem>
      )}
      {children}
      {readable && savable && <MenuSeparator />}
      {savable && (
        <MenuItem icon={Trash2} danger onSelect={() => deleteWorkflow(file, name)}>
          Delete
        </MenuItem>
      )}
    </>
  );
}
