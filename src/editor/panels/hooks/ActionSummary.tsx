import type { ReactNode } from 'react';
import { intentOf, type McpAction } from '../../../workflow/mcp/action.ts';
import { revealHidden } from '../../servers/display.ts';
import { CodeBlock } from '../../ui/Feedback.tsx';
import styles from './Hooks.module.css';

/** The arguments of a call, or the task for the agent. */
export function ActionSummary({ action }: { action: McpAction }): ReactNode {
  const intent = intentOf(action);
  if (intent !== undefined) return <blockquote className={styles.quote}>{intent}</blockquote>;
  return <CodeBlock>{revealHidden(JSON.stringify(action.parameterValues ?? {}, null, 2))}</CodeBlock>;
}
