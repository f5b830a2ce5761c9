import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import type { Failure } from './contract.ts';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

const refusal = (message: string): Failure => ({ kind: 'refused', message });
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Stops DNS rebinding (Host) and requests made by other sites' pages (Origin). */
export const sameOriginOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header('host') ?? '';
  const origin = c.req.header('origin');
  if (!LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host}`)) {
    return c.json(refusal('Runsheet answers only its own page. Open the URL that it printed.'), 403);
  }
  return next();
};

export function requireToken(token: string): MiddlewareHandler {
  const expected = digest(`Bearer ${token}`);
  return async (c, next) => {
    if (timingSafeEqual(digest(c.req.header('authorization') ?? ''), expected)) return next();
    return c.json(
      refusal('This page has no valid token. Open the full URL that Runsheet printed in the terminal.'),
      401,
    );
  };
}
