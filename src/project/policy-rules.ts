import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../import/yaml.ts';
import { builtInManifests, defaultPolicies } from '../policy/built-in.ts';
import { type PluginManifest, readManifest } from '../policy/manifest.ts';
import { type PolicySet, readPolicies } from '../policy/policies.ts';
import { combineRules, type Rules } from '../policy/rules.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { resolveInside } from './paths.ts';
import { readBytes } from './read.ts';

const PLUGINS_FOLDER = '.runsheet/plugins';

/** The built-in plugins and default policies, overridden by the project's files. Every error names its file. */
export function loadRules(root: string): Rules {
  const builtIn = builtInManifests();
  const plugins = new Map<string, PluginManifest>();
  for (const value of builtIn) {
    const plugin = readManifest(value);
    plugins.set(plugin.name, plugin);
  }
  for (const file of manifestFiles(root)) {
    const plugin = { ...readFile(root, file, (value) => readManifest(value, builtIn)), file };
    const duplicate = plugins.get(plugin.name)?.file;
    if (duplicate)
      throw new UserError('invalid', `${duplicate} and ${file} both define ${plugin.name}. Keep one of them.`);
    plugins.set(plugin.name, plugin);
  }
  return combineRules([...plugins.values()], loadPolicies(root));
}

function loadPolicies(root: string): PolicySet {
  const [file, duplicate] = yamlFilesAt(root, '.runsheet/policies');
  if (duplicate) throw new UserError('invalid', `${file} and ${duplicate} both hold policies. Keep one of them.`);
  return file ? { ...readFile(root, file, readPolicies), file } : defaultPolicies();
}

const yamlFilesAt = (root: string, stem: string): string[] =>
  [`${stem}.yml`, `${stem}.yaml`].filter((file) => existsSync(join(root, file)));

/** Nexus publishes each manifest as `NAME/plugin.yml`, so such a folder can be copied as it is. */
function manifestFiles(root: string): string[] {
  const folder = resolveInside(root, PLUGINS_FOLDER);
  if (!existsSync(folder)) return [];
  try {
    const names = readdirSync(folder).filter((name) => !name.startsWith('.'));
    const paths = names.map((name) => `${PLUGINS_FOLDER}/${name}`);
    return paths.sort().flatMap((path) => (/\.ya?ml$/i.test(path) ? path : yamlFilesAt(root, `${path}/plugin`)));
  } catch (error) {
    throw new UserError('invalid', `${PLUGINS_FOLDER} must be a folder that you can read (${messageOf(error)}).`);
  }
}

function readFile<Result>(root: string, file: string, read: (value: unknown) => Result): Result {
  const bytes = readBytes(resolveInside(root, file));
  try {
    return read(readYaml(bytes));
  } catch (error) {
    throw error instanceof UserError ? new UserError('invalid', `${file}: ${error.message}`) : error;
  }
}
