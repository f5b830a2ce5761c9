/**
 * `invalid` and `notFound` are bad usage or an unreadable file (exit 2).
 * `conflict` and `failed` are a valid request that could not be carried out (exit 1).
 */
export type UserErrorKind = 'invalid' | 'notFound' | 'conflict' | 'failed';

/** An error to show as it is, with no stack: its message names the cause and the remedy. */
export class UserError extends Error {
  readonly kind: UserErrorKind;

  constructor(kind: UserErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** Refuses bad usage. */
export function refuse(message: string): never {
  throw new UserError('invalid', message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
