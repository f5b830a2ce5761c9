import { type ReactNode, useState } from 'react';
import type { ToolSnapshot } from '../../../workflow/mcp/action.ts';
import { Description } from '../../servers/Description.tsx';
import { Disclosure } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { ToolSummary } from '../../wizard/ToolSummary.tsx';
import styles from './ServersPanel.module.css';

/** A server's tools. A click on one shows its whole description. */
export function ToolList({ tools }: { tools: ToolSnapshot[] }): ReactNode {
  return (
    <Disclosure title={counted(tools.length, 'tool')}>
      {tools.map((tool) => (
        <Tool key={tool.name} tool={tool} />
      ))}
    </Disclosure>
  );
}

function Tool({ tool }: { tool: ToolSnapshot }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <div className={styles.tool}>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ToolSummary tool={tool} nameOnly={isOpen} />
      </button>
      {isOpen && <Description text={tool.description || 'It has no description.'} />}
    </div>
  );
}
