import { type Injection, inject } from '../policy/inject.ts';
import type { InjectOptions } from '../policy/options.ts';
import type { Workflow } from '../workflow/document.ts';
import { loadRules } from './policy-rules.ts';

/**
 * Reviews a task against the project's plugins and policies, and gives the workflow with its hooks. Nothing is written.
 * A broken manifest or policy file is a `UserError`.
 */
export function injectPolicy(root: string, workflow: Workflow, task: string, options: InjectOptions = {}): Injection {
  return inject(workflow, task, loadRules(root), options);
}
