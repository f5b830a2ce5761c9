import { type Static, type TObject, type TProperties, Type } from '@sinclair/typebox';
import { Ajv } from 'ajv';
import type { Context } from 'hono';
import { stream } from 'hono/streaming';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { assertWorkflow } from '../workflow/shape.ts';

// The schemas are our own, so Ajv need not check them first.
const ajv = new Ajv({ meta: false, validateSchema: false, strictTypes: false });

/** What kind of thing has changed. An event's subject, if it has one, is a workflow's file or a server's name. */
export type Topic = 'workflows' | 'scenarios' | 'servers' | 'runs' | 'launches';

/** What every group of routes is given. */
export interface ServerContext {
  /** The project's folder, absolute. */
  root: string;
  /** The file named on the command line, relative to `root`. It is the only file that may lie outside the project. */
  launchFile?: string;
  /** The path of this `runsheet` command. Without it, an agent that the editor starts uses the one on the PATH. */
  script?: string;
  /** Says only that something changed. The browser then asks for it, so a missed event costs nothing. */
  publish(topic: Topic, subject?: string): void;
  /** Registers clean-up for when the server stops. */
  onClose(cleanUp: () => unknown): void;
}

interface ApiRoute<Input, Reply> {
  read(c: Context): Input | Promise<Input>;
  answer(input: Input): Reply;
}

/** A route that takes nothing is a plain function. */
export type AnyRoute = ApiRoute<unknown, unknown> | (() => unknown);

/** A parameter that is left out reads as empty text. */
export function withQuery<Name extends string, Reply>(
  names: Name[],
  answer: (query: Record<Name, string>) => Reply,
): ApiRoute<Record<Name, string>, Reply> {
  const read = (c: Context): Record<string, string> =>
    Object.fromEntries(names.map((name) => [name, c.req.query(name) ?? '']));
  return { read, answer };
}

/** The schema of a body's `workflow` field. `withBody` checks that field separately. */
export const workflow = Type.Unsafe<Workflow>(Type.Unknown());

export function withBody<Fields extends TProperties, Reply>(
  fields: Fields,
  answer: (body: Static<TObject<Fields>>) => Reply,
): ApiRoute<Static<TObject<Fields>>, Reply> {
  const schema = Type.Object(fields);
  async function read(c: Context): Promise<Static<TObject<Fields>>> {
    const body = await c.req.json().catch(() => {
      throw new UserError('invalid', 'The request is not JSON. Send a JSON body.');
    });
    // Ajv compiles a schema on its first use, and then takes it from its cache.
    const validate = ajv.compile(schema);
    validate(body);
    const [error] = validate.errors ?? [];
    if (error) {
      throw new UserError('invalid', `The request is wrong at "${error.instancePath || '/'}": ${error.message}.`);
    }
    // The `workflow` schema accepts anything, because `assertWorkflow` can name the step at fault.
    if ('workflow' in fields) assertWorkflow(body.workflow);
    return body;
  }
  return { read, answer };
}

/** A streamed reply with one JSON value on each line. The signal is aborted when the client disconnects. */
export class JsonLines<Line> {
  constructor(readonly produce: (send: (line: Line) => Promise<unknown>, signal: AbortSignal) => Promise<void>) {}
}

export async function respond(c: Context, route: AnyRoute): Promise<Response> {
  const reply = typeof route === 'function' ? await route() : await route.answer(await route.read(c));
  if (!(reply instanceof JsonLines)) return c.json(reply);
  c.header('content-type', 'application/x-ndjson');
  c.header('cache-control', 'no-store');
  return stream(c, (body) => {
    const disconnect = new AbortController();
    body.onAbort(() => disconnect.abort());
    return reply.produce((line) => body.writeln(JSON.stringify(line)), disconnect.signal);
  });
}
