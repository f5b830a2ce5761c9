import type { FieldReader } from '../../workflow/fields.ts';
import { phaseName } from '../../workflow/flows.ts';
import { nameClaimer } from '../../workflow/names.ts';
import {
  type PluginHook,
  pluginHookId,
  pluginHookKey,
  readFailureMode,
  splitToolName,
  toMcpHook,
  usualServerOf,
} from '../../workflow/plugin-hook.ts';
import { unlessEmpty, withoutUndefined } from '../../workflow/values.ts';
import type { Fields } from '../report.ts';
import { keptAsNexus, type NamedPhase } from './phases.ts';

/** The workflow's `mcpHooks` and `requiredChecks`, from the `mcp_hooks` of its phases. */
export function hooksOf(phases: NamedPhase[]): Fields {
  const claimId = nameClaimer();
  const mcpHooks: Fields[] = [];
  // A hook that one phase lists twice gives one check.
  const checks = new Map<string, Fields>();
  for (const { id, name: stepId, fields } of phases) {
    const phase = phaseName(id);
    for (const entry of fields.mappings('mcp_hooks')) {
      const { pluginHook, unused } = readMcpHook(entry);
      const hookId = claimId(pluginHookId(pluginHook, phase));
      mcpHooks.push({ ...toMcpHook(pluginHook, hookId, stepId), ...keptAsNexus(unused) });
      const { plugin, hook, required, reason = 'The Nexus workflow requires it' } = pluginHook;
      if (required) checks.set(`${pluginHookKey({ plugin, hook })} ${phase}`, { plugin, hook, phase, reason });
    }
  }
  return withoutUndefined({ mcpHooks: unlessEmpty(mcpHooks), requiredChecks: unlessEmpty([...checks.values()]) });
}

const HOOK_KEYS = [
  'plugin',
  'hook',
  'description',
  'mcp_tools',
  'inputs',
  'outputs',
  'required',
  'reason',
  'failure_mode',
  'failure_criteria',
];

/** Reads one entry of a phase's `mcp_hooks`. Also returns the fields that Runsheet does not use. */
function readMcpHook(entry: FieldReader): { pluginHook: PluginHook; unused: [string, unknown][] } {
  const plugin = entry.requiredText('plugin');
  const tools = entry.names('mcp_tools').map(splitToolName);
  const failureMode = readFailureMode(entry);
  const failsWorkflow = failureMode === 'fail_workflow';
  const pluginHook = {
    plugin,
    hook: entry.requiredText('hook'),
    description: entry.text('description'),
    server: tools.find(({ server }) => server)?.server ?? usualServerOf(plugin),
    tools: tools.map(({ name }) => ({ name })),
    inputs: entry.lines('inputs'),
    outputs: entry.lines('outputs'),
    required: entry.flag('required') ?? failsWorkflow,
    reason: entry.text('reason'),
    failureMode,
    failureCriteria: entry.text('failure_criteria'),
  };
  return { pluginHook, unused: Object.entries(entry.raw).filter(([key]) => !HOOK_KEYS.includes(key)) };
}
