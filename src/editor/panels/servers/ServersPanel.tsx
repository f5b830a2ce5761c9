import { ChevronDown, ChevronRight, Plus } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { type ActionUse, actionUses } from '../../../workflow/mcp/uses.ts';
import { groupBy } from '../../../workflow/values.ts';
import { AddServerDialog, NoServers } from '../../servers/AddServerDialog.tsx';
import { usesText } from '../../servers/display.ts';
import { serverHealth } from '../../servers/health.ts';
import RebindDialog from '../../servers/RebindDialog.tsx';
import { ConfigProblems, ServerBadge, ServerFacts } from '../../servers/ServerFacts.tsx';
import { RefreshButton, ServerRemedy } from '../../servers/ServerRemedy.tsx';
import { type ServersState, useConnection, useServer, useServers, useToolList } from '../../servers/store.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Spinner } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import { Panel } from '../../ui/Panel.tsx';
import { ChangedUses, changedUses } from './ChangedUses.tsx';
import { ServerMenu } from './ServerMenu.tsx';
import styles from './ServersPanel.module.css';
import { ToolList } from './ToolList.tsx';

/** The order of the list. The servers before `fine` start open. */
const RANKS = { broken: 0, needsAction: 1, hasWarning: 2, fine: 3 };

function rankOf(state: ServersState, name: string, uses: ActionUse[] = []): number {
  const server = state.servers?.get(name);
  const { tone } = serverHealth(server);
  if (!server || tone === 'danger') return RANKS.broken;
  if (tone === 'warning') return RANKS.needsAction;
  const differsInClaudeCode = server.inClaudeCode.length > 0;
  const hasSkippedTools = Boolean(state.toolLists.get(name)?.skipped.length);
  if (differsInClaudeCode || hasSkippedTools || changedUses(state, uses).length > 0) return RANKS.hasWarning;
  return RANKS.fine;
}

export default function ServersPanel(): ReactNode {
  useConnection();
  const state = useServers();
  const { servers } = state;
  const workflow = useSettledWorkflow();
  const uses = useMemo(() => groupBy(actionUses(workflow), ({ action }) => action.serverId), [workflow]);
  // Each is the name of the server whose dialog is open. A new server starts with an empty name.
  const [adding, setAdding] = useState<string>();
  const [rebinding, setRebinding] = useState<string>();
  const rank = (name: string): number => rankOf(state, name, uses.get(name));
  // A server that the workflow uses is listed even if no config has it.
  const names = servers && [...new Set([...uses.keys(), ...servers.keys()])];
  names?.sort((a, b) => rank(a) - rank(b));
  return (
    <Panel
      title="Servers"
      onClose={() => showPanel(undefined)}
      actions={
        <>
          <RefreshButton />
          <Button variant="ghost" size="small" icon={Plus} onClick={() => setAdding('')}>
            Add
          </Button>
        </>
      }
    >
      <ConfigProblems />
      {!names && <Spinner label="Reading the config" />}
      {names?.map((name) => (
        <ServerCard
          key={name}
          name={name}
          uses={uses.get(name)}
          needsAttention={rank(name) < RANKS.fine}
          onAdd={() => setAdding(name)}
          onRebind={() => setRebinding(name)}
        />
      ))}
      {names?.length === 0 && <NoServers onAdd={() => setAdding('')} />}
      {adding !== undefined && <AddServerDialog initialName={adding} onClose={() => setAdding(undefined)} />}
      {rebinding !== undefined && <RebindDialog from={rebinding} onClose={() => setRebinding(undefined)} />}
    </Panel>
  );
}

interface ServerCardProps {
  name: string;
  uses?: ActionUse[];
  needsAttention: boolean;
  onAdd(): void;
  onRebind(): void;
}

function ServerCard(props: ServerCardProps): ReactNode {
  const { name, uses, needsAttention } = props;
  const [chosenOpen, setOpen] = useState<boolean>();
  const isOpen = chosenOpen ?? needsAttention;
  const server = useServer(name);
  const tools = useToolList(name)?.tools;
  return (
    <section className={styles.card} aria-label={`Server ${name}`}>
      <div className={styles.line} aria-live="polite">
        <h3>
          <button type="button" className={styles.toggle} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? <ChevronDown /> : <ChevronRight />}
            {revealHidden(name)}
          </button>
        </h3>
        {tools && !isOpen && <span className="note">{counted(tools.length, 'tool')}</span>}
        <ServerBadge server={server} />
        {server && <ServerMenu server={server} uses={uses} />}
      </div>
      {isOpen && <ServerDetails {...props} />}
    </section>
  );
}

function ServerDetails({ name, uses, onAdd, onRebind }: ServerCardProps): ReactNode {
  const server = useServer(name);
  const tools = useToolList(name)?.tools;
  return (
    <>
      {server ? (
        <>
          <ServerFacts server={server} />
          <ServerRemedy server={server} />
        </>
      ) : (
        <p>No config on this computer has a server of this name. Add it, or rebind to one that you have.</p>
      )}
      {tools && <ToolList tools={tools} />}
      {uses && <ChangedUses uses={uses} />}
      {uses && (
        <div className={styles.uses}>
          <p>Used by {usesText(uses)}</p>
          {!server && (
            <Button size="small" onClick={onAdd}>
              Add it
            </Button>
          )}
          <Button size="small" onClick={onRebind}>
            Rebind…
          </Button>
        </div>
      )}
    </>
  );
}
