import { Type } from '@sinclair/typebox';
import type { McpHub } from '../../mcp/hub.ts';
import { editableEntry } from '../../mcp/project-file.ts';
import type { ServerEntry, ServerList } from '../../mcp/types.ts';
import {
  AGENT_SERVER,
  addAgentServer,
  addServer,
  agentServerSetup,
  removeServer,
  updateServer,
} from '../../operations/servers.ts';
import { trustShownServer } from '../../operations/trust.ts';
import { type ServerContext, withBody, withQuery } from '../route.ts';
import { callRoutes } from './calls.ts';

const name = Type.String();
/** Default: every server. Unknown names are ignored. */
const names = Type.Optional(Type.Array(name));
const flag = Type.Optional(Type.Boolean());
const entry = Type.Unsafe<ServerEntry>(Type.Record(Type.String(), Type.Unknown()));

/** Every change of a server's status or tools is published. No reply holds a secret. */
export function serverRoutes({ root, publish, onClose }: ServerContext) {
  let loaded: Promise<McpHub> | undefined;
  onClose(async () => (await loaded)?.close());

  /** The MCP SDK is slow to load, so that waits until the first use. */
  function hub(): Promise<McpHub> {
    loaded ??= import('../../mcp/hub.ts').then(({ McpHub }) => new McpHub(root, (name) => publish('servers', name)));
    return loaded;
  }

  /** Calls `act`, then returns the list of servers without waiting for any of them to connect. */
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
    /** Answers once the server has started or failed. */
    'POST servers/restart': withBody({ name }, async ({ name }) => (await hub()).restartAndWait(name)),
    /**
     * Set `trust` when the user typed or saw this very entry. Its secrets become the reply's `variables` in the file,
     * unless `asTyped` says that it holds none.
     */
    'POST servers/add': withBody({ name, entry, asTyped: flag, trust: flag }, async (request) => {
      const variables = await addServer(root, request);
      publish('servers', request.name);
      const toConnect = request.trust ? [request.name] : [];
      const list = await listAfter((hub) => hub.connect(toConnect));
      return { ...list, variables };
    }),
    /** This route, `update` and `remove` are for a server in the project's `.mcp.json`. */
    'GET servers/entry': withQuery(['name'], ({ name }) => editableEntry(root, name)),
    'POST servers/update': withBody({ name, entry, asTyped: flag, revision: Type.String() }, async (request) => {
      const variables = await updateServer(root, request);
      publish('servers', request.name);
      // A secret's new value may leave the entry unchanged, since the entry has only the variable's name. The running
      // server still has the old value, so it is restarted.
      const list = await listAfter((hub) => {
        if (variables.length > 0) hub.restart(request.name);
        else hub.connect([request.name]);
      });
      return { ...list, variables };
    }),
    'POST servers/remove': withBody({ name }, async ({ name }) => {
      await removeServer(root, name);
      publish('servers', name);
      return (await hub()).list();
    }),
    /** `values` are keyed by input id. `remember` keeps them in the user's data folder, for MCP hooks and the command line. */
    'POST servers/inputs': withBody(
      { name, values: Type.Record(Type.String(), Type.String()), remember: Type.Boolean() },
      ({ name, values, remember }) => listAfter((hub) => hub.answerInputs(name, values, remember)),
    ),
    /** Drops the answers to its inputs, and its sign-in. */
    'POST servers/forget': withBody({ name }, ({ name }) => listAfter((hub) => hub.forget(name))),
    /** Gives the page to open. An event follows when the user has finished there. */
    'POST servers/sign-in': withBody({ name }, async ({ name }) => {
      const { url } = await (await hub()).signIn(name);
      return { url };
    }),
    /** `digest` identifies the definition that the user was shown. */
    'POST trust/server': withBody({ name, digest: Type.String() }, ({ name, digest }) => {
      trustShownServer(root, name, digest);
      publish('servers', name);
      return listAfter((hub) => hub.connect([name]));
    }),
    'GET agent': () => agentServerSetup(root),
    'POST agent': async () => {
      const setUp = await addAgentServer(root);
      publish('servers', AGENT_SERVER);
      return setUp;
    },
  };
}
