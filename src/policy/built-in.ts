import { readYaml } from '../import/yaml.ts';
import DEFAULT_POLICIES from './default-policies.yml?raw';
import { readManifest } from './manifest.ts';
import { type PolicySet, readPolicies } from './policies.ts';
import { combineRules, type Rules } from './rules.ts';

const BUILT_IN = import.meta.glob<string>('./built-in/*.yml', {
  eager: true,
  query: '?raw',
  import: 'default',
});

export const builtInManifests = (): unknown[] => Object.values(BUILT_IN).map(readYaml);
export const defaultPolicies = (): PolicySet => readPolicies(readYaml(DEFAULT_POLICIES));

/** The rules that apply when there is no project. */
export const builtInRules = (): Rules =>
  combineRules(
    builtInManifests().map((value) => readManifest(value)),
    defaultPolicies(),
  );
