import { Type } from '@sinclair/typebox';
import { Hono } from 'hono';
import { discoverServers } from '../../mcp/discover.ts';
import { serverNamed } from '../../mcp/server-info.ts';
import { trustHooks, trustServer, untrustedHooks, type WorkflowHooks } from '../../project/trust.ts';
import { UserError } from '../../workflow/errors.ts';
import { readBody } from '../body.ts';
import type { Routes } from '../context.ts';
import { mcpHub } from '../mcp-hub.ts';

const Server = Type.Object({ name: Type.String(), digest: Type.String() });
export const HooksBody = Type.Object({
  mcpHooks: Type.Optional(
    Type.Array(Type.Object({ id: Type.String(), when: Type.Object({}), action: Type.Object({}) })),
  ),
  slashCommandOptions: Type.Optional(Type.Object({ hooks: Type.Optional(Type.Object({})) })),
  only: Type.Optional(
    Type.Object({ shell: Type.Optional(Type.Boolean()), mcpHookIds: Type.Optional(Type.Array(Type.String())) }),
  ),
});

/** `mcp-types.ts` describes each route. */
export const routes: Routes = (context) => {
  const { root } = context;
  return new Hono()
    .post('/server', async (c) => {
      const { name, digest } = await readBody(c, Server);
      const server = serverNamed(discoverServers(root), name);
      if (server.problem) throw new UserError('invalid', server.problem);
      if (server.digest !== digest) {
        throw new UserError(
          'conflict',
          `The definition of "${name}" has changed since it was shown. Look at it again.`,
        );
      }
      trustServer(root, server);
      const hub = await mcpHub(context);
      hub.connect([name]);
      context.events.publish({ topic: 'servers', subject: name });
      return c.json(hub.list());
    })
    .post('/hooks/check', async (c) => c.json(untrustedHooks(root, (await readBody(c, HooksBody)) as WorkflowHooks)))
    .post('/hooks/grant', async (c) => {
      const { only, ...hooks } = await readBody(c, HooksBody);
      trustHooks(root, hooks as WorkflowHooks, only);
      return c.json(untrustedHooks(root, hooks as WorkflowHooks));
    });
};
