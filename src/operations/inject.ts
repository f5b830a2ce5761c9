import { discoverServers } from '../mcp/discover.ts';
import { type Injection, inject } from '../policy/inject.ts';
import type { InjectOptions } from '../policy/review.ts';
import { loadRules } from '../project/policy-rules.ts';
import type { Workflow } from '../workflow/document.ts';

/** Reviews a task against the project's policies and servers, and gives the workflow with its MCP hooks. Writes nothing. */
export function injectPolicy(root: string, workflow: Workflow, task: string, options: InjectOptions = {}): Injection {
  const configuredServers = discoverServers(root).servers.map(({ name }) => name);
  return inject(workflow, task, loadRules(root), { configuredServers, ...options });
}
