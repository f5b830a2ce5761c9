import { Plus } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type ActionUse, actionUses } from '../../../workflow/mcp/uses.ts';
import { groupBy } from '../../../workflow/values.ts';
import { AddServerDialog, NoServers } from '../../servers/AddServerDialog.tsx';
import { revealHidden, usesText } from '../../servers/display.ts';
import RebindDialog from '../../servers/RebindDialog.tsx';
import { ConfigProblems, ServerBadge, ServerFacts } from '../../servers/ServerFacts.tsx';
import { RefreshButton, ServerRemedy } from '../../servers/ServerRemedy.tsx';
import { useConnection, useServer, useServers, useToolList } from '../../servers/store.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Spinner } from '../../ui/Feedback.tsx';
import { Disclosure } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { Panel } from '../../ui/Panel.tsx';
import { ToolSummary } from '../../wizard/ToolSummary.tsx';
import { ChangedUses } from './ChangedUses.tsx';
import { ServerMenu } from './ServerMenu.tsx';
import styles from './ServersPanel.module.css';

export default function ServersPanel(): ReactNode {
  useConnection();
  const servers = useServers((state) => state.servers);
  const workflow = useSettledWorkflow();
  const uses = useMemo(() => groupBy(actionUses(workflow), ({ action }) => action.serverId), [workflow]);
  const [adding, setAdding] = useState<string>();
  const [rebinding, setRebinding] = useState<string>();
  const names = servers && [...new Set([...uses.keys(), ...servers.keys()])];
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
  onAdd(): void;
  onRebind(): void;
}

function ServerCard({ name, uses, onAdd, onRebind }: ServerCardProps): ReactNode {
  const server = useServer(name);
  const tools = useToolList(name)?.tools;
  return (
    <section className={styles.card} aria-label={`Server ${name}`}>
      <div className={styles.line} aria-live="polite">
        <h3>{revealHidden(name)}</h3>
        <ServerBadge server={server} />
        {server && <ServerMenu server={server} uses={uses} />}
      </div>
      {server ? (
        <>
          <ServerFacts server={server} />
          <ServerRemedy server={server} />
        </>
      ) : (
        <p>No config on this computer has a server of this name. Add it, or rebind to one that you have.</p>
      )}
      {tools && (
        <Disclosure title={counted(tools.length, 'tool')}>
          {tools.map((tool) => (
            <ToolSummary key={tool.name} tool={tool} />
          ))}
        </Disclosure>
      )}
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
    </section>
  );
}
