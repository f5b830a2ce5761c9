import type { ReactNode } from 'react';
import type { Command } from '../../workflow/kinds/kind.ts';
import { revealHidden } from '../../workflow/mcp/server-text.ts';
import { CodeBlock } from '../ui/Feedback.tsx';

/** Shows a command with its folder and environment, so that the user can check it before it runs. */
export function CommandText({ command: { command, env = {}, cwd } }: { command: Command }): ReactNode {
  const settings = Object.entries(env).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const lines = [...(cwd ? [`cd ${JSON.stringify(cwd)}`] : []), ...settings, command];
  return <CodeBlock>{revealHidden(lines.join('\n'))}</CodeBlock>;
}
