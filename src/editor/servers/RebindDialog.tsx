import { type ReactNode, useState } from 'react';
import { toolsOf } from '../../workflow/mcp/tools.ts';
import { actionUses, rebindServer } from '../../workflow/mcp/uses.ts';
import { applyAndNotify, currentWorkflow } from '../store/document.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { Field, Select } from '../ui/Field.tsx';
import { usesText } from './display.ts';
import { useConnection, useServers } from './store.ts';

/** Moves every step and hook from one server to another. */
export default function RebindDialog({ from, onClose }: { from: string; onClose(): void }): ReactNode {
  useConnection();
  const { servers, toolLists, driftOf } = useServers();
  const [uses] = useState(() => actionUses(currentWorkflow()).filter(({ action }) => action.serverId === from));
  const [chosen, setChosen] = useState<string>();
  const usedTools = uses.flatMap(({ action }) => toolsOf(action));
  const usedToolNames = [...new Set(usedTools.map(({ name }) => name))];

  function toolsMissingFrom(server: string): string[] {
    const offered = toolLists.get(server)?.tools ?? [];
    return usedToolNames.filter((name) => !offered.some((tool) => tool.name === name));
  }

  const others = [...(servers?.keys() ?? [])].filter((name) => name !== from);
  // Until the user chooses, suggest the first connected server that has every tool in use.
  const suggested = others.find((name) => toolLists.has(name) && toolsMissingFrom(name).length === 0);
  const to = chosen ?? suggested ?? '';
  const missingTools = toolsMissingFrom(to);
  const tools = toolLists.get(to)?.tools;
  const incompatibilities = uses.flatMap(({ action, title }) => {
    const drift = tools && driftOf?.(action, tools);
    const change = drift?.changes.find(({ weight }) => weight === 'breaking');
    return change ? [`${title}: ${change.message}`] : [];
  });

  function rebind(): void {
    onClose();
    applyAndNotify(`Rebound ${usesText(uses)} to ${to}`, (workflow) => rebindServer(workflow, from, to));
  }

  return (
    <Dialog
      title={`Rebind from ${from}`}
      description={`Points ${usesText(uses)} at another server. Tools and values stay as they are.`}
      size="small"
      onClose={onClose}
      action={{ label: 'Rebind', disabled: !to, onClick: rebind }}
    >
      <Field label="New server" hint={others.length === 0 && 'There is no other server. Add one first.'}>
        <Select value={to} onChange={({ target }) => setChosen(target.value)}>
          <option value="">Choose a server</option>
          {others.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      {to && !toolLists.has(to) && <Callout>{to} is not connected, so its tools cannot be compared yet.</Callout>}
      {toolLists.has(to) && (
        <Callout tone={incompatibilities.length > 0 ? 'warning' : 'success'}>
          {missingTools.length > 0 ? `${to} does not have ${missingTools.join(', ')}.` : `${to} has every tool in use.`}
          {incompatibilities.map((text, index) => (
            <p key={index}>{text}</p>
          ))}
        </Callout>
      )}
    </Dialog>
  );
}
