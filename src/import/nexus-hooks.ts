import type { FieldReader } from '../workflow/fields.ts';
import { type PluginHook, readFailureMode, splitToolName, usualServerOf } from '../workflow/plugin-hook.ts';

const KEYS = [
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

/** One entry of a phase's `mcp_hooks`, and the fields of it that mean nothing here. */
export function readMcpHook(entry: FieldReader): { source: PluginHook; unused: [string, unknown][] } {
  const plugin = entry.requiredText('plugin');
  const tools = entry.names('mcp_tools').map(splitToolName);
  const failureMode = readFailureMode(entry);
  const source = {
    plugin,
    hook: entry.requiredText('hook'),
    description: entry.text('description'),
    server: tools.find(({ server }) => server)?.server ?? usualServerOf(plugin),
    tools: tools.map(({ name }) => ({ name })),
    inputs: entry.lines('inputs'),
    outputs: entry.lines('outputs'),
    required: entry.flag('required') ?? failureMode === 'fail_workflow',
    reason: entry.text('reason'),
    failureMode,
    failureCriteria: entry.text('failure_criteria'),
  };
  return { source, unused: Object.entries(entry.raw).filter(([key]) => !KEYS.includes(key)) };
}
