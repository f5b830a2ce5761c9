import { permissionsOf, splitRules } from '../../../export/permissions.ts';
import { argumentHint, REPORT_RULES } from '../../../export/settings.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { allFlows } from '../../../workflow/flows.ts';
import { isCalledByRunsheet } from '../../../workflow/hooks.ts';
import { callableName, isReadOnly, toolsOf } from '../../../workflow/mcp/tools.ts';
import { actionOf } from '../../../workflow/node.ts';
import { listOf, recordOf } from '../../../workflow/values.ts';
import { asText } from '../settings.ts';

const isOurEntry = (entry: unknown): boolean =>
  listOf(recordOf(entry).hooks).some((hook) => /^runsheet hook \w+ --protocol /.test(String(recordOf(hook).command)));

/** Takes from the settings what an export adds to the frontmatter by itself. It works in place. */
export function removeDerivedSettings(workflow: Workflow, isTracked: boolean): void {
  const options = workflow.slashCommandOptions ?? {};
  if (options.argumentHint === argumentHint({ inputs: workflow.inputs })) options.argumentHint = undefined;
  const allowed = splitRules(options.allowedTools).filter((rule) => !isTracked || !REPORT_RULES.includes(rule));
  const actions = [
    ...allFlows(workflow).flatMap(({ flow }) => flow.nodes.flatMap((node) => actionOf(node) ?? [])),
    ...(workflow.mcpHooks ?? []).flatMap((hook) => (isCalledByRunsheet(hook) ? [] : hook.action)),
  ];
  const listed = new Set(allowed);
  const called = new Set<string>();
  for (const action of actions) {
    for (const tool of toolsOf(action)) {
      const name = callableName(action.serverId, tool.name);
      called.add(name);
      if (listed.has(name) && !isReadOnly(tool))
        action.preApprovedTools = [...(action.preApprovedTools ?? []), tool.name];
    }
  }
  options.allowedTools =
    allowed.slice(0, allowed.findLastIndex((rule) => !called.has(rule)) + 1).join(', ') || undefined;

  const { 'disallowed-tools': disallowed, ...further } = options.frontmatter ?? {};
  const derived = permissionsOf(workflow, actions).disallowed.join(', ');
  const own = (asText(disallowed) ?? '').replace(derived, '').replace(/, $/, '');
  const frontmatter = { ...(own && { 'disallowed-tools': own }), ...further };
  options.frontmatter = Object.keys(frontmatter).length > 0 ? frontmatter : undefined;

  const hooks = Object.entries(recordOf(options.hooks))
    .map(([event, entries]) => [event, Array.isArray(entries) ? entries.filter((one) => !isOurEntry(one)) : entries])
    .filter(([, entries]) => !Array.isArray(entries) || entries.length > 0);
  options.hooks = hooks.length > 0 ? Object.fromEntries(hooks) : undefined;
}
