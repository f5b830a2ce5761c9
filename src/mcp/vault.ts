import { readFileSync, rmSync } from 'node:fs';
import type { OAuthClientInformationMixed, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import { decodeText } from '../import/decode.ts';
import { dataPath, writeData } from '../project/data-folder.ts';
import { digestOf } from '../project/digest.ts';
import { replaceFile } from '../project/write.ts';
import { recordOf } from '../workflow/values.ts';
import type { ServerDefinition } from './discover.ts';
import type { InputValues, Launch } from './launch.ts';
import type { Secret } from './secrets.ts';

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

function write(path: string, record: object): void {
  writeData(path, () => replaceFile(path, JSON.stringify(record), 0o600));
}

// Filed under the definition's digest, so that an answer is never sent to a command or URL that has changed since.
const inputsPath = ({ digest }: ServerDefinition): string => dataPath('inputs', `${digest}.json`);
const signInPath = ({ url, oauth }: Launch): string => dataPath('sign-ins', `${digestOf(url, oauth.clientId)}.json`);

export function rememberedInputs(definition: ServerDefinition): InputValues {
  const answers = definition.inputs.length > 0 ? Object.entries(read(inputsPath(definition))) : [];
  return Object.fromEntries(answers.map(([id, value]) => [id, String(value)]));
}

export const rememberInputs = (definition: ServerDefinition, values: InputValues): void =>
  write(inputsPath(definition), values);
export const forgetInputs = (definition: ServerDefinition): void => rmSync(inputsPath(definition), { force: true });

export const storedSignIn = (launch: Launch): StoredSignIn => read(signInPath(launch));
export const storeSignIn = (launch: Launch, signIn: StoredSignIn): void => write(signInPath(launch), signIn);
export const forgetSignIn = (launch: Launch): void => rmSync(signInPath(launch), { force: true });

export function signInSecrets(launch: Launch): Secret[] {
  const { tokens, client } = launch.url ? storedSignIn(launch) : ({} as StoredSignIn);
  const values = [tokens?.access_token, tokens?.refresh_token, tokens?.id_token, client?.client_secret];
  return values.flatMap((value) => (value ? [{ value, certain: true }] : []));
}
