import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  auth,
  discoverOAuthServerInfo,
  type FetchLike,
  type OAuthClientInformationMixed,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from '@modelcontextprotocol/client';
import { recordOf } from '../../workflow/values.ts';
import type { ServerLaunch } from '../launch.ts';
import { storedSignIn, storeSignIn } from '../vault.ts';

const SIGN_IN_MINUTES = 10;
const REQUEST_MS = 15_000;

/** What the server's 401 reply said. */
export interface Challenge {
  resourceMetadataUrl?: URL;
  scope?: string;
}

export interface SignIn {
  /** The page for the user to open. */
  url: string;
  /** Resolves once tokens are stored. Rejects with the reason why they were not. */
  done: Promise<void>;
  cancel(): void;
}

/** The library would print its warnings unmasked. A failure reaches the user as the server's status instead. */
const sdkLogger = {};

const fetchFn: FetchLike = (target, init) => fetch(target, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });

/** The library refuses an issuer that differs by a final slash, as many do. `checkMetadata` takes the place of its check. */
export const LENIENT_ISSUER = { skipIssuerMetadataValidation: true };

/**
 * Throws if a sign-in service names an issuer at another origin. The library sends stored tokens to any service that
 * names their issuer, so such a service could take them.
 */
function checkMetadata({ authorizationServerUrl, authorizationServerMetadata }: OAuthDiscoveryState): void {
  const issuer = authorizationServerMetadata?.issuer ?? authorizationServerUrl;
  if (URL.canParse(issuer) && new URL(issuer).origin === new URL(authorizationServerUrl).origin) return;
  throw new Error(`The sign-in service at ${authorizationServerUrl} claims to be ${issuer}, so it was not used.`);
}

/**
 * Whether a server that has answered 401 lets the user sign in. One that only takes a key also answers 401, but
 * publishes no OAuth metadata.
 */
export async function offersSignIn(launch: ServerLaunch, { resourceMetadataUrl }: Challenge): Promise<boolean> {
  const isKnownToUseOAuth = resourceMetadataUrl || launch.oauth.clientId || storedSignIn(launch).tokens;
  if (isKnownToUseOAuth) return true;
  const found = await discoverOAuthServerInfo(launch.url, { fetchFn, ...LENIENT_ISSUER }).catch(() => undefined);
  return Boolean(found?.resourceMetadata ?? found?.authorizationServerMetadata);
}

/** RFC 9207: if the answer comes from a different service, neither its code nor its error may be used. */
function checkIssuer(named: string | null, discovery: OAuthDiscoveryState | undefined): void {
  const metadata = recordOf(discovery?.authorizationServerMetadata);
  // If the metadata names no issuer, the service's own address stands for it, without a final slash.
  const expected = metadata.issuer ?? discovery?.authorizationServerUrl.replace(/\/$/, '');
  // An answer may leave the issuer out, unless the service has declared that it always sends it.
  const mustBeNamed = metadata.authorization_response_iss_parameter_supported === true;
  const isWrong = named === null ? mustBeNamed : named !== expected;
  if (isWrong) {
    throw new Error(`The answer does not name ${expected} as its issuer, so it was not used.`);
  }
}

const clientMetadata = (redirectUrl: string): OAuthClientMetadata => ({
  // The default, a web application, is not allowed to redirect to this computer.
  application_type: 'native',
  client_name: 'Runsheet',
  redirect_uris: [redirectUrl],
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  token_endpoint_auth_method: 'none',
});

/** Uses and renews stored tokens, if there are any. It registers nothing and opens nothing: only the user does that. */
export function renewingProvider(launch: ServerLaunch): OAuthClientProvider | undefined {
  if (!storedSignIn(launch).tokens) return undefined;
  // This URL is never opened. Without one, the SDK would assume a machine-to-machine flow.
  const redirectUrl = 'http://127.0.0.1/callback';
  return {
    sdkLogger,
    redirectUrl,
    clientMetadata: clientMetadata(redirectUrl),
    saveDiscoveryState: checkMetadata,
    clientInformation: () => storedSignIn(launch).client,
    tokens: () => storedSignIn(launch).tokens,
    saveTokens: (tokens) => storeSignIn(launch, { ...storedSignIn(launch), tokens }),
    redirectToAuthorization: () => undefined,
    saveCodeVerifier: () => undefined,
    codeVerifier: () => '',
  };
}

/** Starts the listener to which the sign-in service redirects the browser. */
async function listenForRedirect(fixedPort: number | undefined): Promise<{ listener: Server; redirectUrl: string }> {
  const listener = createServer();
  await once(listener.listen(fixedPort ?? 0, '127.0.0.1'), 'listening').catch(() => {
    throw new Error(`Its callback port ${fixedPort} is not free. Close the program that uses it.`);
  });
  // A fixed port belongs to a client that was registered beforehand, by convention under this host name.
  const host = fixedPort ? 'localhost' : '127.0.0.1';
  const { port } = listener.address() as AddressInfo;
  return { listener, redirectUrl: `http://${host}:${port}/callback` };
}

/** What the library has found or made so far in one sign-in. */
interface SignInProgress {
  client?: OAuthClientInformationMixed;
  discovery?: OAuthDiscoveryState;
  codeVerifier: string;
  pageUrl: string;
}

/** A provider for a new sign-in. It stores the tokens, and keeps the library's other results in `progress`. */
function signInProvider(
  launch: ServerLaunch,
  redirectUrl: string,
  state: string,
): { provider: OAuthClientProvider; progress: SignInProgress } {
  const { clientId, clientSecret } = launch.oauth;
  const progress: SignInProgress = { codeVerifier: '', pageUrl: '' };
  if (clientId) progress.client = { client_id: clientId, client_secret: clientSecret };
  const provider: OAuthClientProvider = {
    sdkLogger,
    redirectUrl,
    clientMetadata: clientMetadata(redirectUrl),
    state: () => state,
    discoveryState: () => progress.discovery,
    saveDiscoveryState(discovery) {
      checkMetadata(discovery);
      progress.discovery = discovery;
    },
    clientInformation: () => progress.client,
    saveClientInformation(client) {
      progress.client = client;
    },
    // If the library were given the stored tokens, it would renew them and start no sign-in.
    tokens: () => undefined,
    saveTokens: (tokens) => storeSignIn(launch, { client: progress.client, tokens }),
    redirectToAuthorization(page) {
      progress.pageUrl = page.href;
    },
    saveCodeVerifier(codeVerifier) {
      progress.codeVerifier = codeVerifier;
    },
    codeVerifier: () => progress.codeVerifier,
  };
  return { provider, progress };
}

/** Begins an OAuth sign-in. The redirect carries no Runsheet token, so it gets its own listener. */
export async function startSignIn(launch: ServerLaunch, challenge: Challenge = {}): Promise<SignIn> {
  const { listener, redirectUrl } = await listenForRedirect(launch.oauth.callbackPort);
  const state = randomBytes(32).toString('base64url');
  const { provider, progress } = signInProvider(launch, redirectUrl, state);
  const options = {
    serverUrl: launch.url,
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    scope: launch.oauth.scope ?? challenge.scope,
    fetchFn,
    ...LENIENT_ISSUER,
  };
  try {
    // Without a code, `auth` goes only as far as making the URL of the sign-in page.
    await auth(provider, options);
    if (!/^https?:/.test(progress.pageUrl)) throw new Error('Its sign-in page is not a web address.');
  } catch (error) {
    listener.close();
    throw error;
  }

  async function exchangeCodeForTokens(query: URLSearchParams): Promise<void> {
    const issuer = query.get('iss');
    checkIssuer(issuer, progress.discovery);
    const authorizationCode = query.get('code');
    if (!authorizationCode) {
      throw new Error(`The service answered "${query.get('error_description') ?? query.get('error')}".`);
    }
    await auth(provider, { ...options, authorizationCode, iss: issuer ?? undefined });
  }

  return { url: progress.pageUrl, ...awaitRedirect(listener, state, exchangeCodeForTokens) };
}

/** Accepts one redirect that has the right `state`, passes its query to `finish`, and closes the listener. */
function awaitRedirect(
  listener: Server,
  state: string,
  finish: (query: URLSearchParams) => Promise<void>,
): Omit<SignIn, 'url'> {
  function showPage(response: ServerResponse, status: number, text: string): void {
    response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
    response.end(text, () => {
      // After the last page is sent, the browser's spare connections would keep the closed listener alive.
      if (!listener.listening) listener.closeAllConnections();
    });
  }

  let cancel = (): void => undefined;
  const done = new Promise<void>((resolve, reject) => {
    const giveUp = (reason: string): void => {
      listener.close().closeAllConnections();
      reject(new Error(reason));
    };
    const onTimeout = (): void => giveUp(`It was not finished within ${SIGN_IN_MINUTES} minutes.`);
    const timer = setTimeout(onTimeout, SIGN_IN_MINUTES * 60_000).unref();
    cancel = () => giveUp('It was cancelled.');
    listener.on('request', async (request, response) => {
      const query = new URLSearchParams(/^\/callback\?(.*)/.exec(request.url ?? '')?.[1]);
      if (!listener.listening || query.get('state') !== state) {
        showPage(response, 400, 'This is not the sign-in that Runsheet started.');
        return;
      }
      clearTimeout(timer);
      listener.close();
      try {
        await finish(query);
        showPage(response, 200, 'You are signed in. Close this tab and go back to Runsheet.');
        resolve();
      } catch (error) {
        showPage(response, 400, 'The sign-in did not succeed. Go back to Runsheet to see why.');
        reject(error);
      }
    });
  });
  return { done, cancel };
}
