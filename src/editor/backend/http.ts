import type { ErrorReply, RouteName, Topic } from '../../server/contract.ts';
import { type Backend, BackendError, type Method, type RequestOptions, type StreamMethod } from './backend.ts';

const TOKEN_KEY = 'runsheet.token';
const RETRY_MS = 1000;

export const projectRoutes = {
  workflows: {
    project: json('GET workflows/project'),
    list: json('GET workflows'),
    open: json('GET workflows/open'),
    revision: json('GET workflows/revision'),
    save: json('POST workflows/save'),
    create: json('POST workflows/create'),
    import: json('POST workflows/import'),
    rename: json('POST workflows/rename'),
    duplicate: json('POST workflows/duplicate'),
    delete: json('POST workflows/delete'),
    trash: json('GET workflows/trash'),
    restore: json('POST workflows/restore'),
  },
  scenarios: { read: json('GET scenarios'), save: json('POST scenarios/save') },
  templates: { list: json('GET templates'), use: json('POST templates/use') },
  policyRules: json('GET policy'),
};

export const localRoutes = {
  servers: {
    list: json('GET servers'),
    tools: json('GET servers/tools'),
    connect: json('POST servers/connect'),
    refresh: json('POST servers/refresh'),
    restart: json('POST servers/restart'),
    add: json('POST servers/add'),
    entry: json('GET servers/entry'),
    update: json('POST servers/update'),
    remove: json('POST servers/remove'),
    inputs: json('POST servers/inputs'),
    forget: json('POST servers/forget'),
    signIn: json('POST servers/sign-in'),
    trust: json('POST trust/server'),
    call: jsonLines('POST servers/call'),
    answer: json('POST servers/answer'),
  },
  trust: { check: json('POST trust/hooks/check'), grant: json('POST trust/hooks/grant') },
  commands: {
    check: json('POST trust/commands/check'),
    grant: json('POST trust/commands/grant'),
    try: jsonLines('POST commands/try'),
  },
  exports: {
    write: json('POST exports'),
    edits: json('POST exports/edits'),
    settle: json('POST exports/settle'),
    outdated: json('POST exports/outdated'),
    readiness: json('POST exports/readiness'),
    attachments: json('POST exports/attachments'),
    writeContext: json('POST exports/context'),
  },
  versions: { at: json('GET versions'), conflict: json('GET versions/conflict') },
  setup: { list: json('GET setup'), add: json('POST setup') },
  agent: { readSetup: json('GET agent'), add: json('POST agent') },
  runs: json('GET runs'),
  runRevision: json('GET runs/revision'),
  runUsage: json('GET runs/usage'),
  runOutput: json('GET runs/output'),
  runSummary: json('GET runs/summary'),
  launches: {
    check: json('POST launches/check'),
    checkResume: json('POST launches/check-resume'),
    start: json('POST launches/start'),
    read: json('GET launches'),
    answer: json('POST launches/answer'),
    reply: json('POST launches/reply'),
    stop: json('POST launches/stop'),
  },
  git: json('GET git'),
  files: json('GET files'),
  findSecrets: json('POST secrets/find'),
  maskSample: json('POST samples/mask'),
  library: json('GET library'),
  skills: { list: json('GET skills'), import: json('POST skills/import') },
};

/** The backend of a page that Runsheet itself serves. */
export function httpBackend(): Backend {
  // Remove the token from the address bar, so that it stays out of history and screenshots.
  const url = new URL(location.href);
  const token = url.searchParams.get('token');
  if (token) {
    localStorage.setItem(TOKEN_KEY, token);
    url.searchParams.delete('token');
    history.replaceState(null, '', url);
  }
  document.addEventListener('visibilitychange', followVisibility);
  return { ...projectRoutes, local: localRoutes, onChange };
}

/** Makes the method for a route that answers with one JSON value. */
function json<Name extends RouteName>(name: Name): Method<Name> {
  async function send(input?: object, options?: RequestOptions): Promise<unknown> {
    const response = await request(name, input, options);
    return response.json();
  }
  return send as Method<Name>;
}

/** Makes the method for a route that streams one JSON value on each line. */
function jsonLines<Name extends RouteName>(name: Name): StreamMethod<Name> {
  return async function* (input, options) {
    const response = await request(name, input, options);
    for await (const line of linesOf(response)) yield JSON.parse(line);
  };
}

/** Sends `input` in the query of a GET request, or else as a JSON body. A failure throws a `BackendError`. */
async function request(
  name: RouteName | 'GET events',
  input: object = {},
  options?: RequestOptions,
): Promise<Response> {
  const [method, path] = name.split(' ');
  const isGet = method === 'GET';
  const url = `/api/${path}${isGet ? queryOf(input) : ''}`;
  const body = isGet ? undefined : JSON.stringify(input);
  // Read the token each time, so that after a restart, opening the new URL in one tab reconnects all tabs.
  const token = localStorage.getItem(TOKEN_KEY) ?? '';
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await fetch(url, { ...options, method, headers, body }).catch((error: unknown) => {
    // A request that the caller cancelled does not mean that the server is down.
    if (options?.signal?.aborted) throw error;
    throw new BackendError('offline', 'Runsheet is not running. Start it again in the terminal.');
  });
  if (!response.ok) throw await errorOf(response);
  return response;
}

/** The query part of a URL with its `?`, or an empty string if `input` has no fields. */
function queryOf(input: object): string {
  const query = new URLSearchParams(Object.entries(input)).toString();
  return query ? `?${query}` : '';
}

/** The error that a failed response describes, or a general one if its body is not an `ErrorReply`. */
async function errorOf(response: Response): Promise<BackendError> {
  const failure: Partial<ErrorReply> = await response.json().catch(() => ({}));
  return new BackendError(
    failure.kind ?? 'internal',
    failure.message ?? `The server answered ${response.status}. Reload the page.`,
  );
}

/** The lines of a streamed reply as they arrive, without the empty ones. */
async function* linesOf(response: Response): AsyncGenerator<string> {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  while (true) {
    const chunk = await reader.read();
    if (chunk.done) return;
    const lines = (rest + chunk.value).split('\n');
    // The text after the last line break is an unfinished line, which the next chunk continues.
    rest = lines.pop() ?? '';
    yield* lines.filter(Boolean);
  }
}

const listeners = new Set<{ topic: Topic; listener(subject?: string): void }>();
let stream: AbortController | undefined;

function onChange(topic: Topic, listener: (subject?: string) => void): () => void {
  const entry = { topic, listener };
  listeners.add(entry);
  followVisibility();
  return () => listeners.delete(entry);
}

/**
 * Keeps the event stream open only while the tab is visible. A browser allows six connections to one host, and the
 * streams of hidden tabs would use them up.
 */
function followVisibility(): void {
  if (document.hidden) {
    stream?.abort();
    stream = undefined;
  } else if (!stream) {
    stream = new AbortController();
    void listen(stream.signal);
  }
}

/**
 * Passes the server's events to their listeners, until the stream ends. The loops go over copies of the set, because
 * they would otherwise also call a listener that is added while they run.
 */
async function readEvents(signal: AbortSignal): Promise<void> {
  const response = await request('GET events', {}, { signal });
  // Anything may have changed while there was no stream.
  for (const { listener } of [...listeners]) listener();
  for await (const line of linesOf(response)) {
    if (!line.startsWith('data:')) continue;
    const event: { topic: Topic; subject?: string } = JSON.parse(line.slice('data:'.length));
    for (const { topic, listener } of [...listeners]) {
      if (topic === event.topic) listener(event.subject);
    }
  }
}

/** Reads the server's events, and reconnects whenever the stream ends, until `signal` is aborted. */
async function listen(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      await readEvents(signal);
    } catch {
      // Ordinary requests report a server that is down. The stream just retries.
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}
