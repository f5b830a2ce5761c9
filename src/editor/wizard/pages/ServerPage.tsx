import { Plug, Plus } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import type { ServerInfo } from '../../../server/contract.ts';
import { AddServerDialog, NoServers } from '../../servers/AddServerDialog.tsx';
import { ConfigProblems, ServerBadge, ServerFacts } from '../../servers/ServerFacts.tsx';
import { RefreshButton, ServerRemedy } from '../../servers/ServerRemedy.tsx';
import { useServer, useServers, useToolList } from '../../servers/store.ts';
import { Button } from '../../ui/Button.tsx';
import { classes } from '../../ui/classes.ts';
import { Callout, EmptyState, Spinner } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import { ToolSummary } from '../ToolSummary.tsx';
import { Aside } from './Aside.tsx';
import styles from './pages.module.css';
import { ServerOption } from './ServerOption.tsx';

interface ServerPageProps {
  /** The chosen server. */
  name: string;
  /** The action's server when the wizard opened. */
  savedName: string;
  onChoose(name: string): void;
}

function noteOnServer(server: ServerInfo | undefined): string {
  if (!server) return 'In no config';
  if (server.toolCount === undefined) return server.source.path;
  return `${server.source.path} · ${counted(server.toolCount, 'tool')}`;
}

export function ServerPage({ name, savedName, onChoose }: ServerPageProps): ReactNode {
  const servers = useServers((state) => state.servers);
  const [isAdding, setAdding] = useState(false);
  const configuredNames = servers?.keys() ?? [];
  // The saved server and the chosen one are listed even if no config has them. Both are empty for a new action.
  const names = [...new Set([...configuredNames, savedName, name])].filter(Boolean);
  return (
    <>
      <div className={styles.lead}>
        <h3>Which server?</h3>
        <RefreshButton />
        {names.length > 0 && (
          <Button variant="ghost" size="small" icon={Plus} onClick={() => setAdding(true)}>
            Add a server
          </Button>
        )}
      </div>
      <ServerList names={names} chosenName={name} onChoose={onChoose} onAdd={() => setAdding(true)} />
      {isAdding && <AddServerDialog onAdded={onChoose} onClose={() => setAdding(false)} />}
    </>
  );
}

interface ServerListProps {
  names: string[];
  chosenName: string;
  onChoose(name: string): void;
  onAdd(): void;
}

function ServerList({ names, chosenName, onChoose, onAdd }: ServerListProps): ReactNode {
  const id = useId();
  const servers = useServers((state) => state.servers);
  const isLoading = servers === undefined;
  if (isLoading || names.length === 0) {
    return (
      <>
        <ConfigProblems />
        {isLoading ? <Spinner label="Reading the config" /> : <NoServers onAdd={onAdd} />}
      </>
    );
  }
  return (
    <div className={classes(styles.split, styles.wideAside)}>
      <div className={styles.main}>
        <div className={styles.options} role="radiogroup" aria-label="Server">
          {names.map((name) => (
            <ServerOption
              key={name}
              group={id}
              name={name}
              note={noteOnServer(servers.get(name))}
              badge={<ServerBadge server={servers.get(name)} />}
              isChosen={name === chosenName}
              onChoose={onChoose}
            />
          ))}
        </div>
        <ConfigProblems />
      </div>
      <Aside label="About the server">
        <ServerPreview key={chosenName} name={chosenName} />
      </Aside>
    </div>
  );
}

function ServerPreview({ name }: { name: string }): ReactNode {
  const server = useServer(name);
  const tools = useToolList(name)?.tools;
  if (!name) {
    return (
      <EmptyState icon={Plug} title="Choose a server">
        Its source, its status and its tools appear here.
      </EmptyState>
    );
  }
  if (!server)
    return <Callout tone="warning">No config here has {name}. What was set up with it can still be edited.</Callout>;
  return (
    <>
      <h4>{name}</h4>
      <ServerFacts server={server} />
      <ServerRemedy server={server} />
      {tools && <h4>{counted(tools.length, 'tool')}</h4>}
      {tools?.map((tool) => (
        <ToolSummary key={tool.name} tool={tool} />
      ))}
    </>
  );
}
