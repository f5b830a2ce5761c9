import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import { Launches } from '../operations/launches.ts';
import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';
import type { ErrorReply } from './contract.ts';
import { type AnyRoute, respond, type ServerContext } from './route.ts';
import { commandRoutes } from './routes/commands.ts';
import { exportRoutes } from './routes/exports.ts';
import { launchRoutes } from './routes/launches.ts';
import { runRoutes } from './routes/runs.ts';
import { serverRoutes } from './routes/servers.ts';
import { versionRoutes } from './routes/versions.ts';
import { workflowRoutes } from './routes/workflows.ts';

/** The type of this table is the contract with the editor, so it and its parts leave their types to be inferred. */
export function allRoutes(context: ServerContext) {
  const launches = new Launches(context.root, context.script, () => context.publish('launches'));
  context.onClose(() => launches.close());
  return {
    ...workflowRoutes(context, launches),
    ...serverRoutes(context),
    ...exportRoutes(context),
    ...commandRoutes(context),
    ...runRoutes(context),
    ...launchRoutes(launches),
    ...versionRoutes(context),
  };
}

const STATUS = { invalid: 400, notFound: 404, conflict: 409, failed: 422 } as const;

const CONTENT_POLICY = {
  defaultSrc: ["'self'"],
  // Ajv compiles each tool's schema to a function.
  scriptSrc: ["'self'", "'unsafe-eval'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", 'data:', 'blob:'],
  mediaSrc: ['data:', 'blob:'],
  frameAncestors: ["'none'"],
};

interface App {
  app: Hono;
  token: string;
  close(): Promise<void>;
}

export function createApp(root: string, launchFile?: string, script?: string): App {
  const token = randomBytes(32).toString('base64url');
  const cleanUps: (() => unknown)[] = [];
  const listeners = new Set<SSEStreamingApi>();
  const routes = allRoutes({
    root,
    launchFile,
    script,
    publish(topic, subject) {
      for (const listener of listeners) void listener.writeSSE({ data: JSON.stringify({ topic, subject }) });
    },
    onClose: (cleanUp) => cleanUps.push(cleanUp),
  });
  // The body may be twice as large as a file, because an imported file grows when it is sent as base64.
  const app = new Hono()
    .onError(replyWithFailure)
    .use(sameOriginOnly, secureHeaders({ contentSecurityPolicy: CONTENT_POLICY, strictTransportSecurity: false }))
    .use('/api/*', requireToken(token), bodyLimit({ maxSize: 2 * MAX_FILE_BYTES, onError: refuseLargeBody }));
  for (const [name, route] of Object.entries<AnyRoute>(routes)) {
    const [method = '', path] = name.split(' ');
    app.on(method, `/api/${path}`, (c) => respond(c, route));
  }
  app.get('/api/events', (c) =>
    streamSSE(c, async (stream) => {
      listeners.add(stream);
      // This is an SSE comment. It makes the response start before the first event.
      await stream.write(': open\n\n');
      await new Promise<void>((closed) => stream.onAbort(closed));
      listeners.delete(stream);
    }),
  );
  app.all('/api/*', (c) => {
    throw new UserError('notFound', `Runsheet has no route ${c.req.method} ${c.req.path}. Reload the page.`);
  });

  async function close(): Promise<void> {
    await Promise.allSettled(cleanUps.map(async (cleanUp) => cleanUp()));
  }
  return { app, token, close };
}

function refuseLargeBody(): never {
  throw new UserError('invalid', 'That is over the limit of 20 MB a file. Split the workflow into smaller ones.');
}

function replyWithFailure(error: Error, c: Context): Response {
  if (error instanceof UserError) {
    return c.json<ErrorReply>({ kind: error.kind, message: error.message }, STATUS[error.kind]);
  }
  console.error(error);
  const message = `Runsheet hit an unexpected error (${error.message}). The terminal has the details.`;
  return c.json<ErrorReply>({ kind: 'internal', message }, 500);
}

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

const refusal = (message: string): ErrorReply => ({ kind: 'refused', message });
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Stops DNS rebinding (Host) and requests made by other sites' pages (Origin). */
const sameOriginOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header('host') ?? '';
  const origin = c.req.header('origin');
  const isFromOtherSite = origin !== undefined && origin !== `http://${host}`;
  if (!LOOPBACK_HOST.test(host) || isFromOtherSite) {
    return c.json(refusal('Runsheet answers only its own page. Open the URL that it printed.'), 403);
  }
  return next();
};

function requireToken(token: string): MiddlewareHandler {
  // The tokens are compared as digests, because `timingSafeEqual` needs two values of the same length.
  const expected = digest(`Bearer ${token}`);
  return async (c, next) => {
    if (timingSafeEqual(digest(c.req.header('authorization') ?? ''), expected)) return next();
    return c.json(
      refusal('This page has no valid token. Open the full URL that Runsheet printed in the terminal.'),
      401,
    );
  };
}
