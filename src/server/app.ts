import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';
import type { Routes, ServerContext } from './context.ts';
import { createEventBus } from './events.ts';
import { replyWithFailure } from './failure.ts';
import { requireToken, sameOriginOnly } from './guards.ts';

const ROUTE_FILES = import.meta.glob<Routes>('./routes/*.ts', { eager: true, import: 'routes' });

const CONTENT_POLICY = {
  defaultSrc: ["'self'"],
  // Ajv compiles each tool's schema to a function.
  scriptSrc: ["'self'", "'unsafe-eval'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", 'data:', 'blob:'],
  mediaSrc: ['data:', 'blob:'],
  frameAncestors: ["'none'"],
};

export interface App {
  app: Hono;
  token: string;
  close(): Promise<void>;
}

export function createApp(root: string, launchFile?: string): App {
  const token = randomBytes(32).toString('base64url');
  const cleanUps: (() => unknown)[] = [];
  const context: ServerContext = {
    root,
    launchFile,
    events: createEventBus(),
    onClose: (cleanUp) => cleanUps.push(cleanUp),
  };
  const app = new Hono()
    .onError(replyWithFailure)
    .use(sameOriginOnly, secureHeaders({ contentSecurityPolicy: CONTENT_POLICY, strictTransportSecurity: false }))
    .use('/api/*', requireToken(token), bodyLimit({ maxSize: 2 * MAX_FILE_BYTES, onError: refuseLargeBody }));
  for (const [path, routes] of Object.entries(ROUTE_FILES)) app.route(`/api/${basename(path, '.ts')}`, routes(context));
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
