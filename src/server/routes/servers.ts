import { Type } from '@sinclair/typebox';
import { Hono } from 'hono';
import { addProjectServer } from '../../mcp/add-server.ts';
import { allDefinitions } from '../../mcp/discover.ts';
import type { McpHub } from '../../mcp/hub.ts';
import { trustServer } from '../../project/trust.ts';
import { UserError } from '../../workflow/errors.ts';
import { readBody } from '../body.ts';
import type { Routes } from '../context.ts';
import { type OpenQuestions, streamCall } from '../mcp-call.ts';
import { mcpHub } from '../mcp-hub.ts';
import type { ServerEntry, ServerList, SignInReply } from '../mcp-types.ts';

const name = Type.String();
const Fields = Type.Record(Type.String(), Type.Unknown());
const Named = Type.Object({ name });
const Names = Type.Object({ names: Type.Optional(Type.Array(name)) });
const Add = Type.Object({ name, entry: Fields, trust: Type.Optional(Type.Boolean()) });
const Inputs = Type.Object({ name, values: Type.Record(Type.String(), Type.String()), remember: Type.Boolean() });
const Call = Type.Object({
  name,
  tool: name,
  arguments: Fields,
  timeoutSeconds: Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 86_400 })),
});
const Answer = Type.Object({
  id: Type.String(),
  action: Type.Union([Type.Literal('accept'), Type.Literal('decline'), Type.Literal('cancel')]),
  content: Type.Optional(Fields),
});

/** `mcp-types.ts` describes each route. */
export const routes: Routes = (context) => {
  const { root, events } = context;
  const questions: OpenQuestions = new Map();
  async function listAfter(act: (hub: McpHub) => void): Promise<ServerList> {
    const hub = await mcpHub(context);
    act(hub);
    return hub.list();
  }

  return new Hono()
    .get('/', async (c) => c.json((await mcpHub(context)).list()))
    .get('/tools', async (c) => c.json(await (await mcpHub(context)).tools(c.req.query('name') ?? '')))
    .post('/connect', async (c) => {
      const { names } = await readBody(c, Names);
      return c.json(await listAfter((hub) => hub.connect(names)));
    })
    .post('/refresh', async (c) => {
      const { names } = await readBody(c, Names);
      return c.json(await listAfter((hub) => hub.refresh(names)));
    })
    .post('/add', async (c) => {
      const { name, entry, trust } = await readBody(c, Add);
      addProjectServer(root, name, entry as ServerEntry);
      const definitions = allDefinitions(root);
      const added = definitions.find(
        (definition) => definition.name === name && definition.source.path === '.mcp.json',
      );
      if (trust && added) trustServer(root, added);
      events.publish({ topic: 'servers', subject: name });
      return c.json(await listAfter((hub) => hub.connect(trust ? [name] : [])));
    })
    .post('/inputs', async (c) => {
      const { name, values, remember } = await readBody(c, Inputs);
      return c.json(await listAfter((hub) => hub.answerInputs(name, values, remember)));
    })
    .post('/forget', async (c) => {
      const { name } = await readBody(c, Named);
      return c.json(await listAfter((hub) => hub.forget(name)));
    })
    .post('/sign-in', async (c) => {
      const { name } = await readBody(c, Named);
      const { url } = await (await mcpHub(context)).signIn(name);
      return c.json<SignInReply>({ url });
    })
    .post('/call', async (c) => streamCall(c, await mcpHub(context), await readBody(c, Call), questions))
    .post('/answer', async (c) => {
      const { id, action, content } = await readBody(c, Answer);
      const answer = questions.get(id);
      if (!answer) throw new UserError('notFound', 'The call no longer waits for this answer. Run it again.');
      questions.delete(id);
      answer({ action, ...(action === 'accept' && content && { content }) });
      return c.json({});
    });
};
