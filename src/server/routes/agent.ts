import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Hono } from 'hono';
import { addProjectServer } from '../../mcp/add-server.ts';
import { allDefinitions } from '../../mcp/discover.ts';
import { isOnPath } from '../../project/programs.ts';
import type { Routes } from '../context.ts';

const NAME = 'runsheet';
const IN_PROJECT = 'node_modules/runsheet/dist/node/cli.js';

/** How an agent reaches `runsheet mcp`. */
export interface AgentSetUp {
  /** For `.mcp.json`. */
  entry: { command: string; args: string[] };
  /** The entry names a path on this machine, so it is of no use to a teammate. */
  local: boolean;
  /** The file in which Claude Code already finds the server. */
  definedIn?: string;
}

function setUpOf(root: string): AgentSetUp {
  const definedIn = allDefinitions(root).find(({ name, source }) => name === NAME && source.client === 'Claude Code')
    ?.source.path;
  const byNode = (script: string): AgentSetUp['entry'] => ({ command: 'node', args: [script, 'mcp'] });
  if (existsSync(join(root, IN_PROJECT))) return { entry: byNode(IN_PROJECT), local: false, definedIn };
  if (isOnPath(NAME)) return { entry: { command: NAME, args: ['mcp'] }, local: false, definedIn };
  return {
    entry: byNode(fileURLToPath(new URL(/* @vite-ignore */ 'cli.js', import.meta.url))),
    local: true,
    definedIn,
  };
}

export const routes: Routes = ({ root, events }) =>
  new Hono()
    .get('/', (c) => c.json(setUpOf(root)))
    .post('/', (c) => {
      addProjectServer(root, NAME, setUpOf(root).entry);
      events.publish({ topic: 'servers', subject: NAME });
      return c.json(setUpOf(root));
    });
