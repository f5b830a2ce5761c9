import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../import/yaml.ts';
import { builtInManifests, defaultPolicies } from '../policy/built-in.ts';
import { type PluginManifest, readManifest } from '../policy/manifest.ts';
import { type PolicySet, readPolicies } from '../policy/policies.ts';
import { combineRules, type Rules } from '../policy/rules.ts';
import { UserError } from '../workflow/errors.ts';
import { resolveInside } from './paths.ts';
import { readYamlBytes } from './read.ts';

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
    const plugin = { ...readYamlFile(root, file, (value) => readManifest(value, builtIn)), file };
    // A built-in plugin has no file, so the project may replace it.
    const earlierFile = plugins.get(plugin.name)?.file;
    if (earlierFile) {
      throw new UserError('invalid', `${earlierFile} and ${file} both define ${plugin.name}. Keep one of them.`);
    }
    plugins.set(plugin.name, plugin);
  }
  return combineRules([...plugins.values()], loadPolicies(root));
}

function loadPolicies(root: string): PolicySet {
  const [file, duplicate] = yamlFilesAt(root, '.runsheet/policies');
  if (duplicate) throw new UserError('invalid', `${file} and ${duplicate} both hold policies. Keep one of them.`);
  return file ? { ...readYamlFile(root, file, readPolicies), file } : defaultPolicies();
}

const yamlFilesAt = (root: string, stem: string): string[] =>
  [`${stem}.yml`, `${stem}.yaml`].filter((file) => existsSync(join(root, file)));

/** The manifests that one entry of the plugins folder stands for. */
function manifestsAt(root: string, path: string): string[] {
  if (/\.ya?ml$/i.test(path)) return [path];
  // Nexus publishes each manifest as `NAME/plugin.yml`, so such a folder can be copied as it is.
  return yamlFilesAt(root, `${path}/plugin`);
}

function manifestFiles(root: string): string[] {
  const folder = resolveInside(root, PLUGINS_FOLDER);
  if (!existsSync(folder)) return [];
  try {
    const names = readdirSync(folder).filter((name) => !name.startsWith('.'));
    return names.sort().flatMap((name) => manifestsAt(root, `${PLUGINS_FOLDER}/${name}`));
  } catch {
    throw new UserError('invalid', `${PLUGINS_FOLDER} must be a folder that you can read. Correct it, or remove it.`);
  }
}

function readYamlFile<Result>(root: string, file: string, read: (value: unknown) => Result): Result {
  const bytes = readYamlBytes(resolveInside(root, file), file);
  try {
    return read(readYaml(bytes));
  } catch (error) {
    throw error instanceof UserError ? new UserError('invalid', `${file}: ${error.message}`) : error;
  }
}
