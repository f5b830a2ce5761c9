import { type ReactNode, useState } from 'react';
import { rebindServer } from '../../workflow/edits/mcp-actions.ts';
import type { ToolSnapshot } from '../../workflow/mcp/action.ts';
import { toolsOf } from '../../workflow/mcp/tools.ts';
import { type ActionUse, actionUses } from '../../workflow/mcp/uses.ts';
import { applyAndNotify, currentWorkflow } from '../store/document.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { Field, Select } from '../ui/Field.tsx';
import { usesText } from './display.ts';
import { useConnection, useServers } from './store.ts';

/** The names of the tools that are in use, but are not among those `offered`. */
function missingToolNames(uses: ActionUse[], offered: ToolSnapshot[]): string[] {
  const usedTools = uses.flatMap(({ action }) => toolsOf(action));
  const usedNames = new Set(usedTools.map(({ name }) => name));
  return [...usedNames].filter((name) => !offered.some((tool) => tool.name === name));
}

/** Says whether the steps and hooks would work with the tools of `server`. */
function Compatibility({ uses, server }: { uses: ActionUse[]; server: string }): ReactNode {
  const { toolLists, driftOf } = useServers();
  const tools = toolLists.get(server)?.tools;
  if (!tools) return <Callout>{server} is not connected, so its tools cannot be compared yet.</Callout>;

  const missing = missingToolNames(uses, tools);
  // Each step or hook gets one line, for its first breaking change. A missing tool is such a change too.
  const incompatibilities = uses.flatMap(({ action, title }) => {
    const change = driftOf?.(action, tools).changes.find(({ weight }) => weight === 'breaking');
    return change ? [`${title}: ${change.message}`] : [];
  });
  return (
    <Callout tone={incompatibilities.length > 0 ? 'warning' : 'success'}>
      {missing.length > 0 ? `${server} does not have ${missing.join(', ')}.` : `${server} has every tool in use.`}
      {incompatibilities.map((text, index) => (
        <p key={index}>{text}</p>
      ))}
    </Callout>
  );
}

/** Moves every step and hook from one server to another. */
export default function RebindDialog({ from, onClose }: { from: string; onClose(): void }): ReactNode {
  useConnection();
  const { servers, toolLists } = useServers();
  const [uses] = useState(() => actionUses(currentWorkflow()).filter(({ action }) => action.serverId === from));
  const [chosen, setChosen] = useState<string>();

  function hasEveryTool(server: string): boolean {
    const tools = toolLists.get(server)?.tools;
    return tools !== undefined && missingToolNames(uses, tools).length === 0;
  }

  const others = [...(servers?.keys() ?? [])].filter((name) => name !== from);
  // Until the user chooses, suggest the first connected server that has every tool in use.
  const to = chosen ?? others.find(hasEveryTool) ?? '';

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
      {to && <Compatibility uses={uses} server={to} />}
    </Dialog>
  );
}
