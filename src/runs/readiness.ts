import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { untrustedHooks, type WorkflowHooks } from '../mcp/trust.ts';
import { enabledHooks, isCalledByRunsheet, type McpHook } from '../workflow/hooks.ts';
import { type Problem, warning } from '../workflow/problem.ts';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Whether a `claude` started in another terminal would find it. npm and npx add folders for their own child only. */
export function isRunsheetInstalled(): boolean {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !/node_modules[\\/]\.bin/.test(folder));
  const name = process.platform === 'win32' ? 'runsheet.cmd' : 'runsheet';
  return folders.some((folder) => folder !== '' && isProgram(join(folder, name)));
}

/** The hooks that would fail in a run for want of trust. */
export function hooksNeedingTrust(root: string, workflow: WorkflowHooks): McpHook[] {
  const { mcpHookIds } = untrustedHooks(root, workflow);
  return enabledHooks(workflow).filter((hook) => isCalledByRunsheet(hook) && mcpHookIds.includes(hook.id));
}

export function trustWarning({ id, name }: McpHook, file = 'FILE'): Problem {
  const remedy = `Read it, then allow it in the Hooks panel or with runsheet trust ${file}`;
  return { ...warning('EXPORT_HOOKS_UNTRUSTED', `The hook "${name}" fails until you trust it. ${remedy}`), hookId: id };
}

/** What would keep a tracked export from working on this machine. */
export function trackingWarnings(root: string, workflow: WorkflowHooks, file?: string): Problem[] {
  const notFound = warning(
    'EXPORT_RUNSHEET_NOT_FOUND',
    'This export reports to runsheet, which is not on the PATH. Install it globally, or start the workflow with runsheet run.',
  );
  const untrusted = hooksNeedingTrust(root, workflow).map((hook) => trustWarning(hook, file));
  return isRunsheetInstalled() ? untrusted : [notFound, ...untrusted];
}
