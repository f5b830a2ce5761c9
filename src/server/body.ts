import type { Static, TSchema } from '@sinclair/typebox';
import { Errors } from '@sinclair/typebox/errors';
import type { Context } from 'hono';
import { UserError } from '../workflow/errors.ts';

/** The request's JSON, checked. Take a workflow as `Type.Unknown()` and pass it to `assertWorkflow`. */
export async function readBody<Schema extends TSchema>(c: Context, schema: Schema): Promise<Static<Schema>> {
  const body: unknown = await c.req.json().catch(() => {
    throw new UserError('invalid', 'The request is not JSON. Send a JSON body.');
  });
  const error = Errors(schema, body).First();
  if (error) throw new UserError('invalid', `The request is wrong at "${error.path}": ${error.message}.`);
  return body;
}
