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
  name: string;
  /** Listed even if no config has it. */
  savedName: string;
  onChoose(name: string): void;
}

function noteOnServer(server: ServerInfo | undefined): string {
  if (!server) return 'In no config';
  if (server.toolCount === undefined) return server.source.path;
  return `${server.source.path} · ${counted(server.toolCount, 'tool')}`;
}

export function ServerPage({ name, savedName, onChoose }: ServerPageProps): ReactNode {
  const id = useId();
  const servers = useServers((state) => state.servers);
  const [isAdding, setAdding] = useState(false);
  const names = [...new Set([...(servers?.keys() ?? []), savedName, name])].filter(Boolean);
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
      {!servers || names.length === 0 ? (
        <>
          <ConfigProblems />
          {servers ? <NoServers onAdd={() => setAdding(true)} /> : <Spinner label="Reading the config" />}
        </>
      ) : (
        <div className={classes(styles.split, styles.wideAside)}>
          <div className={styles.main}>
            <div className={styles.options} role="radiogroup" aria-label="Server">
              {names.map((one) => (
                <ServerOption
                  key={one}
                  group={id}
                  name={one}
                  note={noteOnServer(servers.get(one))}
                  badge={<ServerBadge server={servers.get(one)} />}
                  isChosen={one === name}
                  onChoose={onChoose}
                />
              ))}
            </div>
            <ConfigProblems />
          </div>
          <Aside label="About the server">
            <ServerPreview key={name} name={name} />
          </Aside>
        </div>
      )}
      {isAdding && <AddServerDialog onAdded={onChoose} onClose={() => setAdding(false)} />}
    </>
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
