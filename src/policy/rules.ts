import { UserError } from '../workflow/errors.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import { closestName } from '../workflow/names.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { groupBy } from '../workflow/values.ts';
import type { ManifestHook, Plugin } from './manifest.ts';
import type { FollowRule, PolicySet } from './policies.ts';

/** All that an injection goes by. It is plain data, so the editor reviews a task without asking the server again. */
export interface Rules extends PolicySet {
  plugins: Plugin[];
}

/** Joins manifests and policies, and refuses what cannot be obeyed. */
export function combineRules(plugins: Plugin[], set: PolicySet): Rules {
  const rules = { ...set, plugins, followRules: [...set.followRules, ...manifestRules(plugins)] };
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
export function availableHooks(plugins: Plugin[]): Map<string, ManifestHook> {
  const hooks = plugins.flatMap(({ enabled, hooks }) => (enabled ? hooks : []));
  return new Map(hooks.map((hook) => [pluginHookKey(hook), hook]));
}

/** Why `key` is not among the available hooks. */
export function whyUnavailable(key: string, plugins: Plugin[]): string {
  const [name, hook = ''] = key.split('/');
  const plugin = plugins.find((other) => other.name === name);
  if (!plugin) return `there is no plugin "${name}" (the plugins are ${plugins.map((one) => one.name).join(', ')})`;
  if (!plugin.enabled) return `${plugin.file} disables that plugin`;
  const names = plugin.hooks.map((other) => other.hook);
  const meant = closestName(hook, names);
  return `${plugin.file ?? 'that plugin'} has no such hook (${meant ? `did you mean "${meant}"?` : `it has ${names.join(', ') || 'none'}`})`;
}

/** A name is a hook of the same plugin, else that hook of any other. One that is no hook is a Nexus event. */
function manifestRules(plugins: Plugin[]): FollowRule[] {
  const hooks = availableHooks(plugins);
  const byName = groupBy(hooks.values(), ({ hook }) => hook);
  const resolve = (plugin: string, name: string): string[] => {
    const exact = [pluginHookKey({ plugin, hook: name }), name].find((key) => hooks.has(key));
    return exact ? [exact] : (byName.get(name) ?? []).map(pluginHookKey);
  };
  return [...hooks].flatMap(([later, { plugin, requiredAfter, offeredAfter }]) =>
    [...requiredAfter, ...offeredAfter].flatMap((name) =>
      resolve(plugin, name).map((earlier) => ({ earlier, later, required: requiredAfter.includes(name) })),
    ),
  );
}

function assertHooksExist({ file, policies, followRules }: PolicySet, plugins: Plugin[]): void {
  const hooks = availableHooks(plugins);
  const uses = [
    ...policies.flatMap(({ id, hooks: keys }) => keys.map((key) => ({ key, user: `Policy ${id} requires` }))),
    ...followRules.flatMap(({ earlier, later }) => [earlier, later].map((key) => ({ key, user: 'A rule names' }))),
  ];
  const wrong = uses.find(({ key }) => !hooks.has(key));
  if (!wrong) return;
  throw new UserError(
    'invalid',
    `${file}: ${wrong.user} ${wrong.key}, but ${whyUnavailable(wrong.key, plugins)}. Correct one of the two.`,
  );
}
