import { allDefinitions } from './discover.ts';
import { launchOf } from './launch.ts';
import { inheritedSecrets, masker } from './secrets.ts';
import { rememberedInputs, signInSecrets } from './vault.ts';

/**
 * A function that masks every secret that Runsheet knows for this project: those of each server's definition,
 * remembered inputs, sign-in tokens and the environment's. It reads the config once, so keep it for a batch of texts.
 */
export function secretMasker(root: string): (text: string) => string {
  const definitions = allDefinitions(root);
  const secrets = definitions.flatMap((definition) => {
    if (!definition.spec || !definition.digest) return [];
    const launch = launchOf(definition, definition.spec, rememberedInputs(definition));
    return [...launch.secrets, ...signInSecrets(launch)];
  });
  return masker([...secrets, ...inheritedSecrets()]);
}
