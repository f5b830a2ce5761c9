import type { ErrorHandler } from 'hono';
import { UserError, type UserErrorKind } from '../workflow/errors.ts';

/** The body of every reply that is not a success. */
export interface ApiFailure {
  kind: UserErrorKind | 'refused' | 'internal';
  message: string;
}

const STATUS = { invalid: 400, notFound: 404, conflict: 409, failed: 422 } as const;

export const replyWithFailure: ErrorHandler = (error, c) => {
  if (error instanceof UserError) {
    return c.json<ApiFailure>({ kind: error.kind, message: error.message }, STATUS[error.kind]);
  }
  console.error(error);
  const message = `Runsheet hit an unexpected error (${error.message}). The terminal has the details.`;
  return c.json<ApiFailure>({ kind: 'internal', message }, 500);
};
