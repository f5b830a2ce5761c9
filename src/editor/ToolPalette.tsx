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
  const matchesByServer = [...toolLists]
    .map(([server, { tools }]) => ({ server, tools: searchTools(tools, query, server) }))
    .sort((a, b) => a.server.localeCompare(b.server));
  const groups = isSearching ? matchesByServer.filter(({ tools }) => tools.length > 0) : matchesByServer;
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
        {/* The key changes when a search starts or ends, which resets the lists that the user opened or closed. */}
        {groups.map((group) => (
          <ServerTools key={`${isSearching} ${group.server}`} {...group} startsOpen={isSearching || hasOneServer} />
        ))}
        {isSearching && groups.length === 0 && <p role="status">No tool matches “{query}”.</p>}
        <UnlistedServers />
      </div>
    </nav>
  );
}

function ServerTools(props: { server: string; tools: ToolSnapshot[]; startsOpen: boolean }): ReactNode {
  const { server, tools } = props;
  // It is undefined until the user opens or closes this server's list.
  const [chosenOpen, setChosenOpen] = useState<boolean>();
  const [limit, setLimit] = useState(TOOLS_PER_PAGE);
  const isOpen = chosenOpen ?? props.startsOpen;
  return (
    <section aria-label={`Tools of ${server}`}>
      <button type="button" className={styles.server} aria-expanded={isOpen} onClick={() => setChosenOpen(!isOpen)}>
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
function UnlistedServers(): ReactNode {
  const { servers, toolLists, failure } = useServers();
  if (backend.browser) {
    if (toolLists.size > 0) return null;
    return <p>Add an MCP step, and paste a server’s tool list there.</p>;
  }
  if (failure) return <p role="alert">{failure}</p>;
  const unlisted = [...(servers?.values() ?? [])].filter(({ name }) => !toolLists.has(name));
  const startingCount = unlisted.filter((server) => awaitsTools(server, toolLists)).length;
  const blockedCount = unlisted.length - startingCount;
  const hasNoServers = servers?.size === 0;
  return (
    <>
      {startingCount > 0 && (
        <p>
          <Spinner label="Connecting" /> Starting {counted(startingCount, 'server')}…
        </p>
      )}
      {(blockedCount > 0 || hasNoServers) && (
        <footer>
          <p>
            {hasNoServers
              ? 'You have no MCP servers yet.'
              : `Not listed: ${counted(blockedCount, 'server')} to trust or fix.`}
          </p>
          <Button size="small" onClick={() => showPanel('servers')}>
            Open Servers
          </Button>
        </footer>
      )}
    </>
  );
}
