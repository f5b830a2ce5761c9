import { Eye, Flag, PenLine } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { ToolParameter, ToolSnapshot } from '../../workflow/mcp/action.ts';
import { revealHidden, reviewReasonOf } from '../../workflow/mcp/server-text.ts';
import { isReadOnly } from '../../workflow/mcp/tools.ts';
import { Description, summaryOf } from '../servers/Description.tsx';
import { Badge } from '../ui/Feedback.tsx';
import styles from './ToolSummary.module.css';

export function AccessBadge({ tool }: { tool: ToolSnapshot }): ReactNode {
  return isReadOnly(tool) ? (
    <Badge>
      <Eye /> Read-only
    </Badge>
  ) : (
    <Badge tone="warning">
      <PenLine /> May write
    </Badge>
  );
}

/** A tool's name, its marks and the start of its description. */
export function ToolSummary({
  tool,
  id,
  nameOnly,
}: {
  tool: ToolSnapshot;
  id?: string;
  nameOnly?: boolean;
}): ReactNode {
  const suspicion = reviewReasonOf(tool.description ?? '');
  const summary = useMemo(() => summaryOf(tool.description ?? ''), [tool.description]);
  return (
    <span id={id} className={styles.tool}>
      <span className={styles.name}>
        <code>{revealHidden(tool.name)}</code>
        {suspicion && (
          <Badge tone="danger" title={suspicion}>
            <Flag /> Flagged
          </Badge>
        )}
        <AccessBadge tool={tool} />
      </span>
      {summary && !nameOnly && (
        <span className={styles.description} title={revealHidden(tool.description ?? '')}>
          {summary}
        </span>
      )}
    </span>
  );
}

export function ParameterList({ parameters }: { parameters: ToolParameter[] }): ReactNode {
  if (parameters.length === 0) return <p className={styles.description}>This tool takes no parameters.</p>;
  return (
    <ul className={styles.parameters}>
      {parameters.map(({ name, type, required, description }) => (
        <li key={name}>
          <code>{name}</code> <span>{type}</span> {required && <Badge tone="accent">Required</Badge>}
          {description && <Description text={description} />}
        </li>
      ))}
    </ul>
  );
}
