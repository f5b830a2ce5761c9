import { Ellipsis, Pencil, RotateCcw, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Reply, ServerInfo } from '../../../server/contract.ts';
import type { ActionUse } from '../../../workflow/mcp/uses.ts';
import { localApp } from '../../backend/backend.ts';
import { AddServerDialog } from '../../servers/AddServerDialog.tsx';
import { usesText } from '../../servers/display.ts';
import { canRestart, restartServers } from '../../servers/ServerRemedy.tsx';
import { changeServers } from '../../servers/store.ts';
import { Button } from '../../ui/Button.tsx';
import { Menu, MenuItem } from '../../ui/Menu.tsx';
import { confirm, toastError } from '../../ui/notices.ts';

interface Props {
  server: ServerInfo;
  uses?: ActionUse[];
}

/** The actions for a server. Runsheet edits only the project's `.mcp.json`. */
export function ServerMenu({ server, uses }: Props): ReactNode {
  const { name, source } = server;
  const [editing, setEditing] = useState<Reply<'GET servers/entry'>>();
  const isEditable = source.path === '.mcp.json';
  if (!isEditable && !canRestart(server)) return null;
  return (
    <>
      <Menu trigger={<Button variant="ghost" size="small" icon={Ellipsis} aria-label={`Actions for ${name}`} />}>
        {canRestart(server) && (
          <MenuItem icon={RotateCcw} onSelect={() => restartServers([name])}>
            Restart
          </MenuItem>
        )}
        {isEditable && (
          <>
            <MenuItem icon={Pencil} onSelect={() => localApp().servers.entry({ name }).then(setEditing, toastError)}>
              Edit…
            </MenuItem>
            <MenuItem icon={Trash2} danger onSelect={() => remove(server, uses).catch(toastError)}>
              Remove…
            </MenuItem>
          </>
        )}
      </Menu>
      {editing && <AddServerDialog initialName={name} editing={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

async function remove({ name, shadowed }: ServerInfo, uses: ActionUse[] | undefined): Promise<void> {
  const [replacement] = shadowed;
  const sentences = ['Its entry is deleted from .mcp.json, for your agents too.'];
  if (replacement) sentences.push(`The one in ${replacement.path} takes its place.`);
  if (uses) sentences.push(`This workflow uses it in ${usesText(uses)}, whose settings are kept.`);
  const question = { title: `Remove ${name}?`, message: sentences.join(' '), confirmLabel: 'Remove', danger: true };
  if (await confirm(question)) await changeServers((servers) => servers.remove({ name }));
}
