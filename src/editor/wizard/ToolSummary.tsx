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

interface ToolSummaryProps {
  tool: ToolSnapshot;
  id?: string;
  /** Leaves out the description. */
  nameOnly?: boolean;
}

/** A tool's name, its badges and the start of its description. */
export function ToolSummary({ tool, id, nameOnly }: ToolSummaryProps): ReactNode {
  const description = tool.description ?? '';
  const flagReason = reviewReasonOf(description);
  const summary = useMemo(() => summaryOf(description), [description]);
  return (
    <span id={id} className={styles.tool}>
      <span className={styles.name}>
        <code>{revealHidden(tool.name)}</code>
        {flagReason && (
          <Badge tone="danger" title={flagReason}>
            <Flag /> Flagged
          </Badge>
        )}
        <AccessBadge tool={tool} />
      </span>
      {summary && !nameOnly && (
        <span className={styles.description} title={revealHidden(description)}>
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
