import { ChevronDown, ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ServerTool, ToolSnapshot } from '../workflow/mcp/action.ts';
import { revealHidden } from '../workflow/mcp/server-text.ts';
import { backend } from './backend/backend.ts';
import { endPaletteDrag, startPaletteDrag } from './canvas/gestures/dropping.ts';
import { addKind } from './commands/steps.ts';
import { summaryOf } from './servers/Description.tsx';
import { useConnection, useServers } from './servers/store.ts';
import { awaitsTools, searchTools } from './servers/tools.ts';
import { showPanel } from './store/view.ts';
import styles from './ToolPalette.module.css';
import { Button, IconButton } from './ui/Button.tsx';
import { Spinner } from './ui/Feedback.tsx';
import { TextInput } from './ui/Field.tsx';
import { counted } from './ui/format.ts';
import { Tooltip } from './ui/Tooltip.tsx';

const TOOLS_PER_PAGE = 30;

/** The tools of the user's trusted servers, to click or to drag onto the canvas. */
export default function ToolPalette({ onClose }: { onClose(): void }): ReactNode {
  useConnection();
  const { servers, toolLists } = useServers();
  const [query, setQuery] = useState('');
  const isSearching = query.trim() !== '';
  const groups = [...toolLists]
    .map(([server, { tools }]) => ({ server, tools: searchTools(tools, query, server) }))
    .filter(({ tools }) => tools.length > 0 || !isSearching)
    .sort((a, b) => a.server.localeCompare(b.server));
  // A server's list starts open if it is the only server. While others are still starting, that is not known yet, and
  // the list would open only to close again.
  const isAnyStarting = [...(servers?.values() ?? [])].some((server) => awaitsTools(server, toolLists));
  const hasOneServer = toolLists.size === 1 && !isAnyStarting;
  return (
    <nav className={styles.tools} aria-label="Tools to add">
      <header>
        <IconButton size="small" icon={ChevronLeft} label="Back to the steps" onClick={onClose} />
        <TextInput
          autoFocus
          type="search"
          aria-label="Search your tools"
          placeholder="Search your tools"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={({ key }) => {
            if (key === 'Escape' && !query) onClose();
          }}
        />
      </header>
      <div className={styles.list}>
        {groups.map((group) => (
          <ServerTools key={`${isSearching} ${group.server}`} {...group} startsOpen={isSearching || hasOneServer} />
        ))}
        {isSearching && groups.length === 0 && <p role="status">No tool matches “{query}”.</p>}
        <OtherServers />
      </div>
    </nav>
  );
}

function ServerTools(props: { server: string; tools: ToolSnapshot[]; startsOpen: boolean }): ReactNode {
  const { server, tools } = props;
  // It is undefined until the user opens or closes this server's list.
  const [chosenOpen, setOpen] = useState<boolean>();
  const [limit, setLimit] = useState(TOOLS_PER_PAGE);
  const isOpen = chosenOpen ?? props.startsOpen;
  return (
    <section aria-label={`Tools of ${server}`}>
      <button type="button" className={styles.server} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? <ChevronDown /> : <ChevronRight />}
        <span>{revealHidden(server)}</span> <small>{tools.length}</small>
      </button>
      {isOpen && tools.slice(0, limit).map((tool) => <ToolButton key={tool.name} server={server} tool={tool} />)}
      {isOpen && tools.length > limit && (
        <Button variant="ghost" size="small" onClick={() => setLimit(limit + TOOLS_PER_PAGE)}>
          Show more ({tools.length - limit} left)
        </Button>
      )}
    </section>
  );
}

function ToolButton({ server, tool }: ServerTool): ReactNode {
  const name = revealHidden(tool.name);
  return (
    <Tooltip side="right" text={tool.description ? `${name}: ${summaryOf(tool.description)}` : name}>
      <button
        type="button"
        draggable
        className={styles.tool}
        onDragStart={(event) => startPaletteDrag(event, 'mcp', { server, tool })}
        onDragEnd={endPaletteDrag}
        onClick={() => addKind('mcp', undefined, { server, tool })}
      >
        {name}
      </button>
    </Tooltip>
  );
}

/** Says why some servers, or all, have no tools in the list. */
function OtherServers(): ReactNode {
  const { servers, toolLists, failure } = useServers();
  if (backend.browser) return toolLists.size === 0 && <p>Add an MCP step, and paste a server’s tool list there.</p>;
  if (failure) return <p role="alert">{failure}</p>;
  const unlisted = [...(servers?.values() ?? [])].filter(({ name }) => !toolLists.has(name));
  const starting = unlisted.filter((server) => awaitsTools(server, toolLists));
  const blocked = unlisted.length - starting.length;
  const hasNone = servers?.size === 0;
  return (
    <>
      {starting.length > 0 && (
        <p>
          <Spinner label="Connecting" /> Starting {counted(starting.length, 'server')}…
        </p>
      )}
      {(blocked > 0 || hasNone) && (
        <footer>
          <p>
            {hasNone ? 'You have no MCP servers yet.' : `Not listed: ${counted(blocked, 'server')} to trust or fix.`}
          </p>
          <Button size="small" onClick={() => showPanel('servers')}>
            Open Servers
          </Button>
        </footer>
      )}
    </>
  );
}
