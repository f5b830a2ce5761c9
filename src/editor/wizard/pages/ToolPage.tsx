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

function scrollToChecked(list: HTMLElement | null): void {
  list?.querySelector(':checked')?.parentElement?.scrollIntoView?.({ block: 'nearest' });
}

/**
 * The tools to offer without the server's list. The static build offers those that the workflow's steps have stored.
 * Failing that, only the action's own tool is offered.
 */
function fallbackTools(action: McpAction): ToolSnapshot[] {
  if (!backend.browser) return toolsOf(action);
  return storedTools(currentWorkflow()).get(action.serverId) ?? toolsOf(action);
}

export function ToolPage({ action, notice, onChoose, onDone }: ToolPageProps): ReactNode {
  const id = useId();
  const column = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState('');
  const server = useServer(action.serverId);
  const toolList = useToolList(action.serverId);
  const tools = readOnlyFirst(toolList?.tools ?? fallbackTools(action));
  const matches = searchTools(tools, query);
  const isChosen = (tool: ToolSnapshot): boolean => tool.name === action.toolName;
  const isToolMissing = toolList !== undefined && !tools.some(isChosen);

  function focusOption(tool: ToolSnapshot): void {
    const radios = column.current?.querySelectorAll<HTMLElement>('[type=radio]');
    radios?.[matches.indexOf(tool)]?.focus();
  }

  /** Enter and the down arrow take the first match. Before anything is typed, they keep the chosen tool. */
  function onSearchKey(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing || !['Enter', 'ArrowDown'].includes(event.key)) return;
    const keptTool = query ? undefined : matches.find(isChosen);
    const tool = keptTool ?? matches[0];
    if (!tool) return;
    event.preventDefault();
    // The wizard has its own handler for Ctrl+Enter, which must not advance as well.
    event.stopPropagation();
    onChoose(tool);
    if (event.key === 'Enter') onDone();
    else focusOption(tool);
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
          {!toolList && (
            <Callout>
              {backend.browser
                ? `For other tools, go back and paste the list of ${action.serverId}.`
                : `Other tools can be picked once ${action.serverId} is available.`}
            </Callout>
          )}
          {server && <ServerRemedy server={server} />}
          <div ref={scrollToChecked} className={styles.options} role="radiogroup" aria-label="Tool">
            {matches.map((tool, index) => (
              <label key={tool.name} className={styles.option} onDoubleClick={onDone}>
                <input
                  type="radio"
                  name={id}
                  checked={isChosen(tool)}
                  aria-label={tool.name}
                  aria-describedby={`${id}-${index}`}
                  onChange={() => onChoose(tool)}
                />
                <ToolSummary id={`${id}-${index}`} tool={tool} />
              </label>
            ))}
          </div>
          {toolList && matches.length === 0 && (
            <p className="note" role="status">
              {query ? `No tool matches “${query}”.` : 'This server offers no tools.'}
            </p>
          )}
          {toolList && toolList.skipped.length > 0 && <Callout tone="warning">{toolList.skipped.join(' ')}</Callout>}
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
