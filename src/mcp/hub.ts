import { isServerTrusted } from '../project/trust.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { DEFAULT_HOOK_TIMEOUT_SECONDS } from '../workflow/hooks.ts';
import type { ToolSnapshot } from '../workflow/mcp/action.ts';
import { closestName } from '../workflow/names.ts';
import { type CallOptions, callTool, SessionExpired, withStderr } from './connect/call.ts';
import { ServerConnection } from './connect/connection.ts';
import { type SignIn, startSignIn } from './connect/oauth.ts';
import type { McpSession } from './connect/session.ts';
import { type DiscoveredServer, type Discovery, discoverServers, isReadable } from './discover.ts';
import { type InputValues, launchOf } from './launch.ts';
import { inspectServer, serverNamed } from './server-info.ts';
import type { ServerInfo, ServerList, ServerTools, ToolResult } from './types.ts';
import { forgetInputs, forgetSignIn, rememberedInputs, rememberInputs } from './vault.ts';

export interface HubCallOptions extends Partial<Omit<CallOptions, 'startedAt'>> {
  /** Sees the tool as the server lists it now, and may throw to stop the call. */
  beforeCall?(tool: ToolSnapshot): void;
}

const MIN_SESSION_MS = 5000;
const MAX_SIGN_IN_CAUSE_LENGTH = 400;
/** How long a restart or a sign-in waits for the server. A call waits as long by default. */
const CONNECT_TIMEOUT_SECONDS = DEFAULT_HOOK_TIMEOUT_SECONDS;

/** A project's connections. Each method reads the config again, so a changed definition never keeps its connection. */
export class McpHub {
  readonly #root: string;
  readonly #onChange: (name: string) => void;
  /** These three are keyed by the definition's digest. */
  readonly #connections = new Map<string, ServerConnection>();
  readonly #answers = new Map<string, InputValues>();
  readonly #signIns = new Map<string, SignIn>();
  readonly #closing = new Set<Promise<void>>();
  #isClosed = false;

  constructor(root: string, onChange: (name: string) => void = () => undefined) {
    this.#root = root;
    this.#onChange = onChange;
  }

  /** Starts nothing and waits for nothing. */
  list(): ServerList {
    const { servers, problems } = this.#discover();
    return { servers: servers.map((server) => this.#infoOf(server)), problems };
  }

  /** Starts those of the servers (default: all) that may be started and have not been. */
  connect(names?: string[]): void {
    for (const server of this.#serversNamed(names)) this.#connectionTo(server);
  }

  /** Lists the tools of each available server again, and tries to connect anew to the others. */
  refresh(names?: string[]): void {
    for (const server of this.#serversNamed(names)) {
      const connection = this.#connections.get(server.digest);
      if (connection?.state.status === 'available') connection.refresh();
      else this.#reconnect(server);
    }
  }

  /** Stops the server and starts it again, for example after its code has changed. */
  restart(name: string): void {
    this.#reconnect(serverNamed(this.#discover(), name));
  }

  /** The server's state once it has started again, has failed, or has been silent for too long. */
  async restartAndWait(name: string): Promise<ServerInfo> {
    this.restart(name);
    return (await this.tools(name, CONNECT_TIMEOUT_SECONDS)).server;
  }

  /**
   * Connects if necessary. Gives up on a silent server within 5 s, or after `waitSeconds`. A server that may not be
   * started gets no connection, and so has no tools.
   */
  async tools(name: string, waitSeconds?: number): Promise<ServerTools> {
    const server = serverNamed(this.#discover(), name);
    const connection = this.#connectionTo(server);
    await connection?.settled(waitSeconds);
    // A restart or a change of the config may drop the connection during the wait. Its state is then out of date.
    const wasReplacedMeanwhile = connection && this.#connections.get(server.digest) !== connection;
    if (wasReplacedMeanwhile && !this.#isClosed) return this.tools(name, waitSeconds);
    const list = connection?.state.status === 'available' ? connection.list : undefined;
    return {
      server: this.#infoWithStateOf(connection, server),
      tools: list?.tools ?? [],
      skipped: list?.skipped ?? [],
      outputs: Object.fromEntries(list?.outputs ?? []),
    };
  }

  /**
   * Reconnects if the connection was lost. The wait for it counts towards the timeout. If the session has expired and
   * the tool did not run, the call is made once more over a new connection.
   */
  async call(
    name: string,
    toolName: string,
    args: Record<string, unknown>,
    options: HubCallOptions = {},
  ): Promise<ToolResult> {
    const { timeoutSeconds = DEFAULT_HOOK_TIMEOUT_SECONDS, signal, beforeCall } = options;
    const startedAt = Date.now();
    const server = serverNamed(this.#discover(), name);
    const existing = this.#connections.get(server.digest);
    const isUsable = existing && (existing.isPending || existing.state.status === 'available');
    const callOver = async (connection: ServerConnection | undefined): Promise<ToolResult> => {
      await connection?.settled(timeoutSeconds, signal);
      if (signal?.aborted) throw new UserError('failed', 'The call was cancelled.');
      if (connection?.state.status !== 'available') throw notAvailable(this.#infoWithStateOf(connection, server));
      const tool = toolNamed(name, connection.list.tools, toolName);
      beforeCall?.(tool);
      return callTool(connection, toolName, args, { ...options, timeoutSeconds, startedAt });
    };
    return callOver(isUsable ? existing : this.#reconnect(server)).catch((error) => {
      if (error instanceof SessionExpired) return callOver(this.#reconnect(server));
      throw error;
    });
  }

  answerInputs(name: string, values: InputValues, remember: boolean): void {
    const server = serverNamed(this.#discover(), name);
    const answers = { ...this.#answersFor(server), ...values };
    this.#answers.set(server.digest, answers);
    if (remember) rememberInputs(server, { ...rememberedInputs(server), ...values });
    this.#reconnect(server);
  }

  /** Drops the answers to its inputs and its sign-in, so that the user is asked again. */
  forget(name: string): void {
    const server = serverNamed(this.#discover(), name);
    if (isReadable(server)) forgetSignIn(launchOf(server, server.spec, this.#answersFor(server)));
    forgetInputs(server);
    this.#answers.delete(server.digest);
    this.#drop(server.digest);
    this.#onChange(name);
  }

  /** `done` settles when the user has finished. The server then connects, or its reason says what went wrong. */
  async signIn(name: string): Promise<Omit<SignIn, 'cancel'>> {
    const server = serverNamed(this.#discover(), name);
    const connection = this.#connectionTo(server);
    await connection?.settled(CONNECT_TIMEOUT_SECONDS);
    const info = this.#infoOf(server);
    if (info.status === 'available') throw new UserError('conflict', `"${name}" is available, and needs no sign-in.`);
    if (!connection || info.status !== 'needsSignIn') throw notAvailable(info);
    const { session } = connection;
    this.#cancelSignIn(server.digest);
    const signIn = await startSignIn(session.launch, session.challenge).catch((error) => {
      throw signInFailure(name, session, error, 'If the server takes a key instead, put that in its "headers".');
    });
    this.#signIns.set(server.digest, signIn);
    const done = signIn.done.then(
      () => this.refresh([name]),
      (error) => {
        const failure = signInFailure(name, session, error, 'Try again.');
        // A sign-in that a newer one has replaced must not show its failure as the server's status.
        if (this.#signIns.get(server.digest) === signIn) connection.note(failure.message);
        throw failure;
      },
    );
    // The editor reads the outcome from the status and never awaits `done`, so its rejection must be handled here.
    done.catch(() => undefined);
    return { url: signIn.url, done };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const digest of this.#connections.keys()) this.#drop(digest);
    await Promise.all(this.#closing);
  }

  /** Reads the config, and closes each connection whose definition is gone, changed or no longer trusted. */
  #discover(): Discovery {
    const discovery = discoverServers(this.#root);
    const current = new Set(
      discovery.servers.filter((server) => !server.problem && isServerTrusted(server)).map(({ digest }) => digest),
    );
    for (const digest of this.#connections.keys()) if (!current.has(digest)) this.#drop(digest);
    return discovery;
  }

  /** The servers with these names, or all servers. */
  #serversNamed(names: string[] | undefined): DiscoveredServer[] {
    return this.#discover().servers.filter(({ name }) => !names || names.includes(name));
  }

  #answersFor(server: DiscoveredServer): InputValues {
    return { ...rememberedInputs(server), ...this.#answers.get(server.digest) };
  }

  #inspect(server: DiscoveredServer): ReturnType<typeof inspectServer> {
    return inspectServer(server, this.#answersFor(server));
  }

  #infoOf(server: DiscoveredServer): ServerInfo {
    return this.#infoWithStateOf(this.#connections.get(server.digest), server);
  }

  /** What the definition says about the server. If there is a connection, the status is that connection's. */
  #infoWithStateOf(connection: ServerConnection | undefined, server: DiscoveredServer): ServerInfo {
    return { ...this.#inspect(server).info, ...connection?.state };
  }

  /** Connects if there is no connection yet. Returns undefined if the server may not be started. */
  #connectionTo(server: DiscoveredServer): ServerConnection | undefined {
    return this.#connections.get(server.digest) ?? this.#reconnect(server);
  }

  /**
   * Replaces the server's connection. Returns undefined if the server may not be started.
   * A session that expires is renewed, unless it expires before the time `renewableAt`. Without that limit, a server
   * whose sessions expire at once would be reconnected without end.
   */
  #reconnect(server: DiscoveredServer, renewableAt = 0): ServerConnection | undefined {
    this.#drop(server.digest);
    const { launch } = this.#inspect(server);
    if (!launch || this.#isClosed) return undefined;
    const renew = (): void => {
      const isCurrent = this.#connections.get(server.digest) === connection;
      if (isCurrent && Date.now() >= renewableAt) this.#reconnect(server, Date.now() + MIN_SESSION_MS);
    };
    const connection = new ServerConnection(launch, () => this.#onChange(server.name), renew);
    this.#connections.set(server.digest, connection);
    this.#onChange(server.name);
    return connection;
  }

  #cancelSignIn(digest: string): void {
    this.#signIns.get(digest)?.cancel();
    this.#signIns.delete(digest);
  }

  /** Closes a definition's connection, and cancels a sign-in that is under way. */
  #drop(digest: string): void {
    this.#cancelSignIn(digest);
    const closing = this.#connections.get(digest)?.close();
    this.#connections.delete(digest);
    if (!closing) return;
    this.#closing.add(closing);
    void closing.finally(() => this.#closing.delete(closing));
  }
}

function signInFailure(server: string, session: McpSession, error: unknown, remedy: string): UserError {
  const mask = session.masker();
  const cause = mask(messageOf(error)).slice(0, MAX_SIGN_IN_CAUSE_LENGTH);
  return new UserError('failed', `Signing in to "${server}" failed. ${cause} ${remedy}`);
}

function toolNamed(server: string, tools: ToolSnapshot[], name: string): ToolSnapshot {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const names = tools.map((candidate) => candidate.name);
  const closest = closestName(name, names);
  const hint = closest ? `Did you mean "${closest}"?` : `See its tools with: runsheet tools ${server}`;
  throw new UserError('failed', `"${server}" has no tool named "${name}". ${hint}`);
}

export function notAvailable({ name, status, reason, stderr }: ServerInfo): UserError {
  const remedy = status === 'needsSignIn' ? ` Do so in the editor, or with: runsheet servers --sign-in ${name}` : '';
  const state = status === 'untrusted' ? 'not trusted' : 'not available';
  return new UserError('failed', withStderr(`"${name}" is ${state}. ${reason}${remedy}`, stderr));
}

/** Calls `use` with a new hub, then stops every server that it started. */
export async function withHub<Result>(root: string, use: (hub: McpHub) => Promise<Result>): Promise<Result> {
  const hub = new McpHub(root);
  try {
    return await use(hub);
  } finally {
    await hub.close();
  }
}
