import { rmSync } from 'node:fs';
import type { OAuthClientInformationMixed, OAuthTokens } from '@modelcontextprotocol/client';
import { writeData } from '../project/data-folder.ts';
import { dataPath } from '../project/data-path.ts';
import { digestOf } from '../project/digest.ts';
import { readJsonOrEmpty } from '../project/json-file.ts';
import { masker, type Secret, secretsInValues } from '../secrets/mask.ts';
import { allDefinitions, isReadable, type ServerDefinition } from './discover.ts';
import { type InputValues, launchOf, type ServerLaunch } from './launch.ts';

interface StoredSignIn {
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
}

// Answers are stored under the definition's digest, so that an answer is never sent to a command or URL that has changed since.
const inputsPath = (digest: string): string => dataPath('inputs', `${digest}.json`);
const inputsPaths = ({ digest, sharedDigest = digest }: ServerDefinition): string[] =>
  [sharedDigest, digest].map(inputsPath);
const signInPath = ({ url, oauth }: ServerLaunch): string =>
  dataPath('sign-ins', `${digestOf(url, oauth.clientId)}.json`);

/** If the answers are missing or damaged, the user is simply asked again. */
export function rememberedInputs(definition: ServerDefinition): InputValues {
  const answers = inputsPaths(definition).flatMap((path) => Object.entries(readJsonOrEmpty(path)));
  return Object.fromEntries(answers.map(([id, value]) => [id, String(value)]));
}

export const rememberInputs = (definition: ServerDefinition, values: InputValues): void =>
  writeData(inputsPath(definition.digest), JSON.stringify(values));
export function forgetInputs(definition: ServerDefinition): void {
  for (const path of inputsPaths(definition)) rmSync(path, { force: true });
}

export const storedSignIn = (launch: ServerLaunch): StoredSignIn => readJsonOrEmpty(signInPath(launch));
export const storeSignIn = (launch: ServerLaunch, signIn: StoredSignIn): void =>
  writeData(signInPath(launch), JSON.stringify(signIn));
export const forgetSignIn = (launch: ServerLaunch): void => rmSync(signInPath(launch), { force: true });

export function signInSecrets(launch: ServerLaunch): Secret[] {
  if (!launch.url) return [];
  const { tokens, client } = storedSignIn(launch);
  const values = [tokens?.access_token, tokens?.refresh_token, tokens?.id_token, client?.client_secret];
  return values.flatMap((value) => (value ? [{ value, certain: true }] : []));
}

/** Servers inherit Runsheet's environment, so they can echo what is in it. */
export const inheritedSecrets = (): Secret[] => secretsInValues(process.env).filter(({ certain }) => certain);

/** The secrets of each server's definition, remembered inputs, sign-in tokens and the environment. */
export function configuredSecrets(root: string): Secret[] {
  const ofServers = allDefinitions(root).flatMap((definition) => {
    if (!isReadable(definition)) return [];
    const launch = launchOf(definition, definition.spec, rememberedInputs(definition));
    return [...launch.secrets, ...signInSecrets(launch)];
  });
  return [...ofServers, ...inheritedSecrets()];
}

/** Reads the config once, so reuse the returned function for many texts. */
export const secretMasker = (root: string): ((text: string) => string) => masker(configuredSecrets(root));
