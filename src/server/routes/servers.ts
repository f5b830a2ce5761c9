import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Type } from '@sinclair/typebox';
import { addProjectServer } from '../../mcp/add-server.ts';
import { allDefinitions, discoverServers } from '../../mcp/discover.ts';
import type { McpHub } from '../../mcp/hub.ts';
import { serverNamed } from '../../mcp/server-info.ts';
import type { ServerEntry, ServerList } from '../../mcp/types.ts';
import { isOnPath } from '../../project/programs.ts';
import { trustServer } from '../../project/trust.ts';
import { UserError } from '../../workflow/errors.ts';
import { type ServerContext, withBody, withQuery } from '../route.ts';
import { callRoutes } from './calls.ts';

const name = Type.String();
/** Default: every server. Unknown names are ignored. */
const names = Type.Optional(Type.Array(name));
const entry = Type.Unsafe<ServerEntry>(Type.Record(Type.String(), Type.Unknown()));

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

/** Every change of a server's status or tools is published. No reply holds a secret. */
export function serverRoutes({ root, publish, onClose }: ServerContext) {
  let loaded: Promise<McpHub> | undefined;
  onClose(async () => (await loaded)?.close());

  /** The MCP SDK is slow to load, so that waits until the first use. */
  function hub(): Promise<McpHub> {
    loaded ??= import('../../mcp/hub.ts').then(({ McpHub }) => new McpHub(root, (name) => publish('servers', name)));
    return loaded;
  }

  /** Answers without waiting for any server. */
  async function listAfter(act: (hub: McpHub) => void): Promise<ServerList> {
    act(await hub());
    return (await hub()).list();
  }

  return {
    ...callRoutes(hub),
    'GET servers': async () => (await hub()).list(),
    /** Connects to an idle server, and waits at most 5 s. */
    'GET servers/tools': withQuery(['name'], async ({ name }) => (await hub()).tools(name)),
    'POST servers/connect': withBody({ names }, ({ names }) => listAfter((hub) => hub.connect(names))),
    'POST servers/refresh': withBody({ names }, ({ names }) => listAfter((hub) => hub.refresh(names))),
    /** Set `trust` when the user typed or saw this very entry. */
    'POST servers/add': withBody({ name, entry, trust: Type.Optional(Type.Boolean()) }, ({ name, entry, trust }) => {
      addProjectServer(root, name, entry);
      const added = allDefinitions(root).find((one) => one.name === name && one.source.path === '.mcp.json');
      if (trust && added) trustServer(root, added);
      publish('servers', name);
      return listAfter((hub) => hub.connect(trust ? [name] : []));
    }),
    /** `values` go by input id. `remember` keeps them in the user's data folder, for MCP hooks and the command line. */
    'POST servers/inputs': withBody(
      { name, values: Type.Record(Type.String(), Type.String()), remember: Type.Boolean() },
      ({ name, values, remember }) => listAfter((hub) => hub.answerInputs(name, values, remember)),
    ),
    /** Drops the answers to its inputs, and its sign-in. */
    'POST servers/forget': withBody({ name }, ({ name }) => listAfter((hub) => hub.forget(name))),
    /** Gives the page to open. An event follows when the user has finished there. */
    'POST servers/sign-in': withBody({ name }, async ({ name }) => ({ url: (await (await hub()).signIn(name)).url })),
    /** `digest` is the server's, as it was when the user looked. */
    'POST trust/server': withBody({ name, digest: Type.String() }, ({ name, digest }) => {
      const server = serverNamed(discoverServers(root), name);
      if (server.problem) throw new UserError('invalid', server.problem);
      if (server.digest !== digest) {
        throw new UserError(
          'conflict',
          `The definition of "${name}" has changed since it was shown. Look at it again.`,
        );
      }
      trustServer(root, server);
      publish('servers', name);
      return listAfter((hub) => hub.connect([name]));
    }),
    'GET agent': () => setUpOf(root),
    'POST agent': () => {
      addProjectServer(root, NAME, setUpOf(root).entry);
      publish('servers', NAME);
      return setUpOf(root);
    },
  };
}
