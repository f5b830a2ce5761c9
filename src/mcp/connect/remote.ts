import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import {
  extractWWWAuthenticateParams,
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { type Secret, secretsInValues } from '../../secrets/mask.ts';
import { isSecretName } from '../../secrets/names.ts';
import { isRecord, percentDecoded } from '../../workflow/values.ts';
import type { ServerLaunch } from '../launch.ts';
import { withExactResults } from './digits.ts';
import { type Challenge, LENIENT_ISSUER, offersSignIn, renewingProvider } from './oauth.ts';
import { endTree, startTree } from './processes.ts';
import type { ReplyWatcher } from './replies.ts';

const HELPER_SECONDS = 10;

/** Waits for the helper to exit. Throws if it fails, or prints anything but a JSON object. */
async function readPrintedHeaders(
  helper: ChildProcessWithoutNullStreams,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  helper.stdin.end();
  // Its stderr is read and dropped, so that a full pipe cannot block it.
  helper.stderr.resume();
  const [output, [exitCode]] = await Promise.all([text(helper.stdout), once(helper, 'exit', { signal })]);
  if (exitCode !== 0) throw new Error('The helper failed.');
  const headers: unknown = JSON.parse(output);
  if (!isRecord(headers)) throw new Error('The helper printed no object.');
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
}

/** A server behind a URL: its headers, and what its replies said about signing in. */
export class Remote {
  /** Set while the server's latest reply asks for a sign-in. */
  challenge?: Challenge;
  /** The `error_description` of that challenge. */
  challengeReason?: string;
  /** Whether signing in could meet that challenge. */
  offersSignIn = false;
  helperSecrets: Secret[] = [];
  readonly #launch: ServerLaunch;
  readonly #url: URL;
  readonly #headers = new Headers();
  readonly #replies: ReplyWatcher;

  constructor(launch: ServerLaunch, replies: ReplyWatcher) {
    this.#replies = replies;
    if (!/^https?:\/\//i.test(launch.url) || !URL.canParse(launch.url)) {
      throw new Error('Its "url" is not a web address. Runsheet can reach only https:// and http:// URLs.');
    }
    this.#launch = launch;
    this.#url = new URL(launch.url);
    const { username, password } = this.#url;
    if (username || password) {
      // `fetch` refuses a URL with credentials in it.
      const basic = Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64');
      launch.secrets.push({ value: basic, certain: true });
      this.#addHeaders({ Authorization: `Basic ${basic}` });
      Object.assign(this.#url, { username: '', password: '' });
    }
    this.#addHeaders(launch.headers);
  }

  /** The names of the headers that may hold a key. */
  get credentialHeaders(): string[] {
    // `Headers` gives names in lower case, and a message should spell them as the config does.
    const written = Object.keys(this.#launch.headers);
    const names = [...this.#headers.keys()].map((name) => written.find((one) => one.toLowerCase() === name) ?? name);
    // If no name looks like a credential, the key could be in any of the headers.
    const likely = names.filter(isSecretName);
    return likely.length > 0 ? likely : names;
  }

  get #hasOwnCredentials(): boolean {
    return this.#headers.has('authorization');
  }

  /** Runs the config's `headersHelper` command, if it has one, and adds the headers that it prints. */
  async runHeadersHelper(signal: AbortSignal): Promise<void> {
    if (!this.#launch.headersHelper) return;
    const child = startTree(this.#launch.headersHelper, [], this.#launch, { shell: true });
    const timer = setTimeout(() => endTree(child), HELPER_SECONDS * 1000);
    try {
      const printed = await readPrintedHeaders(child, signal);
      this.helperSecrets = secretsInValues(printed);
      this.#addHeaders(printed);
    } catch {
      // The cause is not shown, because a JSON error quotes the output, which may hold a key.
      throw new Error(
        `Its "headersHelper" must print a JSON object of headers within ${HELPER_SECONDS} s, and did not. Run it yourself to see why.`,
      );
    } finally {
      clearTimeout(timer);
      await endTree(child);
    }
  }

  transport(kind: 'http' | 'sse'): Transport {
    const exactFetch: FetchLike = async (url, init) => withExactResults(await this.#fetch(url, init));
    const watchedFetch: FetchLike = async (url, init) => this.#replies.watch(init, await exactFetch(url, init));
    const options = {
      // On the older transport, answers do not come in the reply, so there is nothing to watch.
      fetch: kind === 'sse' ? exactFetch : watchedFetch,
      authProvider: this.#hasOwnCredentials ? undefined : renewingProvider(this.#launch),
      ...LENIENT_ISSUER,
    };
    return kind === 'sse'
      ? new SSEClientTransport(this.#url, options)
      : new StreamableHTTPClientTransport(this.#url, options);
  }

  #addHeaders(headers: Record<string, string>): void {
    for (const [name, value] of Object.entries(headers)) {
      try {
        this.#headers.set(name, value);
      } catch {
        throw new Error(`The header "${name}" holds a character that HTTP does not allow. Correct it.`);
      }
    }
  }

  /** The SDK would send the configured headers to the sign-in service too. This sends them only to the server's origin. */
  readonly #fetch: FetchLike = async (url, init) => {
    if (new URL(url).origin !== this.#url.origin) return fetch(url, init);
    const headers = new Headers(init?.headers);
    this.#headers.forEach((value, name) => {
      if (!headers.has(name)) headers.set(name, value);
    });
    const response = await fetch(url, { ...init, headers });
    const challenge = extractWWWAuthenticateParams(response);
    if (response.status === 401 || challenge.error === 'insufficient_scope') {
      if (!this.offersSignIn && !this.#hasOwnCredentials) {
        this.offersSignIn = await offersSignIn(this.#launch, challenge);
      }
      this.challenge = challenge;
      this.challengeReason = /error_description="([^"]+)"/.exec(response.headers.get('www-authenticate') ?? '')?.[1];
    } else if (response.ok && headers.has('authorization')) {
      // The server has accepted the credentials, so its earlier request to sign in no longer applies.
      this.challenge = undefined;
    }
    return response;
  };
}
