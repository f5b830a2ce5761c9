import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client, type ElicitResult } from '@modelcontextprotocol/client';
import { version } from '../../../package.json';
import { hasFolderArgument, type ServerLaunch } from '../launch.ts';
import type { Elicitation, ElicitationAnswer } from '../types.ts';

/** The first revision of MCP with no `initialize` handshake, sessions or ping. The client calls it "modern". */
export const NEW_REVISION = '2026-07-28';

interface ClientHandlers {
  onToolsChanged(): void;
  onAskedForRoot(): void;
  onAskedForInput(request: Elicitation): Promise<ElicitationAnswer>;
}

/**
 * A local server gets the project's folder as its root, as in Claude Code, unless its command names a folder.
 * The filesystem server would replace that folder with the root, and so reach more than its config allows.
 */
export function newClient(launch: ServerLaunch, handlers: ClientHandlers): Client {
  const { root, transport } = launch;
  const offersRoot = transport === 'stdio' && !hasFolderArgument(launch);
  const capabilities = { elicitation: { form: {}, url: {} }, ...(offersRoot && { roots: {} }) };
  const client = new Client({ name: 'runsheet', version }, { capabilities });

  client.setNotificationHandler('notifications/tools/list_changed', handlers.onToolsChanged);
  client.setRequestHandler('elicitation/create', async ({ params }) => {
    // The user is asked to open this URL, so only a web address is passed on.
    if (params.mode === 'url' && !/^https?:\/\//i.test(params.url)) return { action: 'decline' };
    const { message } = params;
    const request: Elicitation =
      params.mode === 'url'
        ? { mode: 'url', message, url: params.url }
        : { mode: 'form', message, requestedSchema: params.requestedSchema };
    return (await handlers.onAskedForInput(request)) as ElicitResult;
  });
  if (offersRoot) {
    client.setRequestHandler('roots/list', () => {
      handlers.onAskedForRoot();
      return { roots: [{ uri: pathToFileURL(root).href, name: basename(root) }] };
    });
  }
  return client;
}

/** Resolves once the server has answered a request that does nothing. */
export function ping(client: Client, timeout?: number): Promise<unknown> {
  return client.getProtocolEra() === 'modern' ? client.discover({ timeout }) : client.ping({ timeout });
}
