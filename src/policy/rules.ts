import { UserError } from '../workflow/errors.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import { closestName } from '../workflow/names.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { groupBy } from '../workflow/values.ts';
import type { ManifestHook, PluginManifest } from './manifest.ts';
import type { FollowRule, PolicySet } from './policies.ts';

/**
 * Everything that an injection depends on. It is plain data, so the editor can review a task without the server.
 */
export interface Rules extends PolicySet {
  plugins: PluginManifest[];
}

/** Combines manifests and policies. Throws if they name a missing hook or form a cycle. */
export function combineRules(plugins: PluginManifest[], set: PolicySet): Rules {
  const rules = { ...set, plugins, followRules: [...set.followRules, ...manifestRules(plugins)] };
  // Only a project's own policies are checked. A default policy may name a plugin that the project has disabled.
  if (set.file) assertHooksExist(set, plugins);
  const { cycle } = depthsOf(rules.followRules);
  if (!cycle) return rules;
  const involved = plugins.filter(({ name }) => cycle.some((key) => key.startsWith(`${name}/`)));
  const files = [set, ...involved].flatMap(({ file }) => file ?? []);
  throw new UserError(
    'invalid',
    `The required-after rules form a cycle: ${cycle.join(' → ')}. Remove one of them from ${files.join(' or ')}.`,
  );
}

/** The hooks of the enabled plugins, by `PLUGIN/HOOK`. */
export function availableHooks(plugins: PluginManifest[]): Map<string, ManifestHook> {
  const hooks = plugins.flatMap(({ enabled, hooks }) => (enabled ? hooks : []));
  return new Map(hooks.map((hook) => [pluginHookKey(hook), hook]));
}

/** Why `key` is not among the available hooks. */
export function whyUnavailable(key: string, plugins: PluginManifest[]): string {
  const [name, hook = ''] = key.split('/');
  const plugin = plugins.find((other) => other.name === name);
  if (!plugin) return `there is no plugin "${name}" (the plugins are ${plugins.map((one) => one.name).join(', ')})`;
  // Every built-in plugin is enabled, so a disabled one has a file in the project.
  if (!plugin.enabled) return `${plugin.file} disables that plugin`;
  const names = plugin.hooks.map((other) => other.hook);
  const suggestion = closestName(hook, names);
  const hint = suggestion ? `did you mean "${suggestion}"?` : `it has ${names.join(', ') || 'none'}`;
  return `${plugin.file ?? 'that plugin'} has no such hook (${hint})`;
}

/**
 * Reads the ordering rules in the manifests. A name is `PLUGIN/HOOK`, a hook of the same plugin, or else a hook of any
 * other plugin. One that matches no hook is ignored, because a manifest from Nexus may also name that tool's events.
 */
function manifestRules(plugins: PluginManifest[]): FollowRule[] {
  const hooks = availableHooks(plugins);
  const byName = groupBy(hooks.values(), ({ hook }) => hook);
  const keysNamed = (plugin: string, name: string): string[] => {
    const inSamePlugin = pluginHookKey({ plugin, hook: name });
    if (hooks.has(inSamePlugin)) return [inSamePlugin];
    if (hooks.has(name)) return [name];
    return (byName.get(name) ?? []).map(pluginHookKey);
  };
  const rules: FollowRule[] = [];
  for (const [later, { plugin, requiredAfter, offeredAfter }] of hooks) {
    for (const name of [...requiredAfter, ...offeredAfter]) {
      const required = requiredAfter.includes(name);
      for (const earlier of keysNamed(plugin, name)) rules.push({ earlier, later, required });
    }
  }
  return rules;
}

function assertHooksExist({ file, policies, followRules }: PolicySet, plugins: PluginManifest[]): void {
  const hooks = availableHooks(plugins);
  const uses = [
    ...policies.flatMap(({ id, hooks: keys }) => keys.map((key) => ({ key, subject: `Policy ${id} requires` }))),
    ...followRules.flatMap(({ earlier, later }) => [earlier, later].map((key) => ({ key, subject: 'A rule names' }))),
  ];
  const unavailable = uses.find(({ key }) => !hooks.has(key));
  if (!unavailable) return;
  throw new UserError(
    'invalid',
    `${file}: ${unavailable.subject} ${unavailable.key}, but ${whyUnavailable(unavailable.key, plugins)}. Correct one of the two.`,
  );
}
