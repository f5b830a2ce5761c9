import { readFileSync, rmSync } from 'node:fs';
import type { OAuthClientInformationMixed, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import { decodeText } from '../import/decode.ts';
import { dataPath, writeData } from '../project/data-folder.ts';
import { digestOf } from '../project/digest.ts';
import { recordOf } from '../workflow/values.ts';
import { allDefinitions, type ServerDefinition } from './discover.ts';
import { type InputValues, type Launch, launchOf } from './launch.ts';
import { inheritedSecrets, masker, type Secret } from './secrets.ts';

export interface StoredSignIn {
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
}

/** A record that is missing or damaged is empty: the user is simply asked again. */
function read(path: string): Record<string, unknown> {
  try {
    return recordOf(JSON.parse(decodeText(readFileSync(path))));
  } catch {
    return {};
  }
}

// Filed under the definition's digest, so that an answer is never sent to a command or URL that has changed since.
const inputsPath = (digest: string): string => dataPath('inputs', `${digest}.json`);
const inputsPaths = ({ digest, sharedDigest = digest }: ServerDefinition): string[] =>
  [sharedDigest, digest].map(inputsPath);
const signInPath = ({ url, oauth }: Launch): string => dataPath('sign-ins', `${digestOf(url, oauth.clientId)}.json`);

export function rememberedInputs(definition: ServerDefinition): InputValues {
  const answers =
    definition.inputs.length > 0 ? inputsPaths(definition).flatMap((path) => Object.entries(read(path))) : [];
  return Object.fromEntries(answers.map(([id, value]) => [id, String(value)]));
}

export const rememberInputs = (definition: ServerDefinition, values: InputValues): void =>
  writeData(inputsPath(definition.digest), JSON.stringify(values));
export function forgetInputs(definition: ServerDefinition): void {
  for (const path of inputsPaths(definition)) rmSync(path, { force: true });
}

export const storedSignIn = (launch: Launch): StoredSignIn => read(signInPath(launch));
export const storeSignIn = (launch: Launch, signIn: StoredSignIn): void =>
  writeData(signInPath(launch), JSON.stringify(signIn));
export const forgetSignIn = (launch: Launch): void => rmSync(signInPath(launch), { force: true });

export function signInSecrets(launch: Launch): Secret[] {
  const { tokens, client } = launch.url ? storedSignIn(launch) : ({} as StoredSignIn);
  const values = [tokens?.access_token, tokens?.refresh_token, tokens?.id_token, client?.client_secret];
  return values.flatMap((value) => (value ? [{ value, certain: true }] : []));
}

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
