import { Type } from '@sinclair/typebox';
import { Hono } from 'hono';
import { addProjectServer } from '../../mcp/add-server.ts';
import { discoverServers } from '../../mcp/discover.ts';
import { courseOf } from '../../policy/phases.ts';
import {
  findTemplate,
  listTemplates,
  type ServerCommand,
  type Template,
  workflowFrom,
} from '../../project/templates.ts';
import { outlineOf } from '../../project/workflows/list.ts';
import { createWorkflow } from '../../project/workflows/save.ts';
import { readBody } from '../body.ts';
import type { Routes } from '../context.ts';
import type { TemplateSummary } from '../workflow-types.ts';

/** A server that the user already has under that name stays as it is. */
function missingServers(root: string, { servers = {} }: Template): [string, ServerCommand][] {
  return Object.entries(servers).filter(([name]) => !discoverServers(root).servers.some((had) => had.name === name));
}

function summarize(root: string, template: Template): TemplateSummary {
  const { id, title, summary, servers, workflow } = template;
  return {
    id,
    title,
    summary,
    outline: outlineOf(workflow),
    phases: [...courseOf(workflow).phases.keys()],
    bringsServer: servers !== undefined,
    missingServers: missingServers(root, template).map(([name, { command, args }]) => ({
      name,
      command: [command, ...args].join(' '),
    })),
  };
}

export const routes: Routes = ({ root, events }) =>
  new Hono()
    .get('/', (c) => c.json(listTemplates().map((template) => summarize(root, template))))
    .post('/use', async (c) => {
      const template = findTemplate((await readBody(c, Type.Object({ id: Type.String() }))).id);
      for (const [name, entry] of missingServers(root, template)) {
        addProjectServer(root, name, entry);
        events.publish({ topic: 'servers', subject: name });
      }
      return c.json(await createWorkflow(root, workflowFrom(template)));
    });
