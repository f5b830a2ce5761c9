import { Wrench } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from 'react';
import type { McpAction, ToolSnapshot } from '../../../workflow/mcp/action.ts';
import { readOnlyFirst, toolsOf } from '../../../workflow/mcp/tools.ts';
import { storedTools } from '../../../workflow/mcp/uses.ts';
import { backend } from '../../backend/backend.ts';
import { Description } from '../../servers/Description.tsx';
import { RefreshButton, ServerRemedy } from '../../servers/ServerRemedy.tsx';
import { useServer, useToolList } from '../../servers/store.ts';
import { searchTools } from '../../servers/tools.ts';
import { currentWorkflow } from '../../store/document.ts';
import { Callout, EmptyState } from '../../ui/Feedback.tsx';
import { TextInput } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { ParameterList, ToolSummary } from '../ToolSummary.tsx';
import { Aside } from './Aside.tsx';
import styles from './pages.module.css';

interface ToolPageProps {
  action: McpAction;
  notice: ReactNode;
  onChoose(tool: ToolSnapshot): void;
  onDone(): void;
}

function revealChecked(list: HTMLElement | null): void {
  list?.querySelector(':checked')?.parentElement?.scrollIntoView?.({ block: 'nearest' });
}

export function ToolPage({ action, notice, onChoose, onDone }: ToolPageProps): ReactNode {
  const id = useId();
  const column = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState('');
  const server = useServer(action.serverId);
  const live = useToolList(action.serverId);
  const stored = backend.browser && storedTools(currentWorkflow()).get(action.serverId);
  // Without the server's list, the static build offers the tools that the workflow's steps have stored. Failing
  // that, only the action's own tool is offered.
  const tools = readOnlyFirst(live?.tools ?? stored ?? toolsOf(action));
  const found = searchTools(tools, query);
  const isToolMissing = live !== undefined && !tools.some(({ name }) => name === action.toolName);

  /** Enter and the down arrow take the first match. Before anything is typed, they keep the chosen tool. */
  function onSearchKey(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing || !['Enter', 'ArrowDown'].includes(event.key)) return;
    const chosen = query ? undefined : found.find(({ name }) => name === action.toolName);
    const tool = chosen ?? found[0];
    if (!tool) return;
    event.preventDefault();
    event.stopPropagation();
    onChoose(tool);
    if (event.key === 'Enter') onDone();
    else column.current?.querySelectorAll<HTMLElement>('[type=radio]')[found.indexOf(tool)]?.focus();
  }

  return (
    <>
      <div className={styles.lead}>
        <TextInput
          type="search"
          aria-label="Search tools"
          placeholder={`Search ${counted(tools.length, 'tool')} of ${action.serverId}`}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={onSearchKey}
        />
        {!backend.browser && <RefreshButton name={action.serverId} />}
      </div>
      <div className={styles.split}>
        <div ref={column} className={styles.main}>
          {!live && (
            <Callout>
              {backend.browser
                ? `For other tools, go back and paste the list of ${action.serverId}.`
                : `Other tools can be picked once ${action.serverId} is available.`}
            </Callout>
          )}
          {server && <ServerRemedy server={server} />}
          <div ref={revealChecked} className={styles.options} role="radiogroup" aria-label="Tool">
            {found.map((tool, index) => (
              <label key={tool.name} className={styles.option} onDoubleClick={onDone}>
                <input
                  type="radio"
                  name={id}
                  checked={tool.name === action.toolName}
                  aria-label={tool.name}
                  aria-describedby={`${id}-${index}`}
                  onChange={() => onChoose(tool)}
                />
                <ToolSummary id={`${id}-${index}`} tool={tool} />
              </label>
            ))}
          </div>
          {live && found.length === 0 && (
            <p className="note" role="status">
              {query ? `No tool matches “${query}”.` : 'This server offers no tools.'}
            </p>
          )}
          {live && live.skipped.length > 0 && <Callout tone="warning">{live.skipped.join(' ')}</Callout>}
        </div>
        <Aside label="About the tool">
          <ToolPreview action={action} isMissing={isToolMissing} notice={notice} />
        </Aside>
      </div>
    </>
  );
}

interface ToolPreviewProps {
  action: McpAction;
  /** The server has listed its tools, and the chosen one is not among them. */
  isMissing: boolean;
  notice: ReactNode;
}

function ToolPreview({ action, isMissing, notice }: ToolPreviewProps): ReactNode {
  if (!action.toolName) {
    return (
      <EmptyState icon={Wrench} title="Choose a tool">
        Its description and parameters appear here.
      </EmptyState>
    );
  }
  return (
    <>
      <h3>{action.annotations?.title ?? action.toolName}</h3>
      {isMissing && <Callout tone="warning">{action.serverId} does not have this tool. Choose another.</Callout>}
      {notice}
      <Description text={action.toolDescription ?? ''} />
      <h3>Parameters</h3>
      <ParameterList parameters={action.parameters ?? []} />
    </>
  );
}
