import type { ReactNode } from 'react';
import type { Command } from '../../workflow/kinds/kind.ts';
import { revealHidden } from '../../workflow/mcp/server-text.ts';
import { CodeBlock } from '../ui/Feedback.tsx';

/** Shows a command with its folder and environment, so that the user can check it before it runs. */
export function CommandText({ command: { command, env = {}, cwd } }: { command: Command }): ReactNode {
  const lines: string[] = [];
  if (cwd) lines.push(`cd ${JSON.stringify(cwd)}`);
  for (const [name, value] of Object.entries(env)) lines.push(`${name}=${JSON.stringify(value)}`);
  lines.push(command);
  return <CodeBlock>{revealHidden(lines.join('\n'))}</CodeBlock>;
}
