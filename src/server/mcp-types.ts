/**
 * The browser's contract for servers, trust and the library. A failure is an `ApiFailure`. Every change of a server's
 * status or tools publishes `{topic: 'servers', subject: name}`. No reply holds a secret.
 *
 * | Route                          | Body                | Reply                                                      |
 * |--------------------------------|---------------------|------------------------------------------------------------|
 * | GET  /api/servers              |                     | `ServerList`, at once. Reads the config; starts nothing    |
 * | POST /api/servers/connect      | `ServerNames`       | `ServerList`, at once. Starts those that are `idle`        |
 * | POST /api/servers/refresh      | `ServerNames`       | `ServerList`, at once. Lists tools anew, or connects anew  |
 * | GET  /api/servers/tools?name=N |                     | `ServerTools`. Connects if idle, and waits at most 5 s     |
 * | POST /api/servers/add          | `AddServerRequest`  | `ServerList`. 409 if another entry there has the name      |
 * | POST /api/servers/inputs       | `InputsRequest`     | `ServerList`; the server starts connecting                 |
 * | POST /api/servers/forget       | `{name}`            | `ServerList`. Drops its inputs' answers and its sign-in    |
 * | POST /api/servers/sign-in      | `{name}`            | `SignInReply`; an event follows when the user has finished |
 * | POST /api/servers/call         | `CallRequest`       | NDJSON, one `CallEvent` a line. Abort the fetch to cancel  |
 * | POST /api/servers/answer       | `AnswerRequest`     | `{}`                                                       |
 * | POST /api/trust/server         | `TrustRequest`      | `ServerList`; it starts connecting. 409 if it has changed  |
 * | POST /api/trust/hooks/check    | `HooksRequest`      | `HookSelection`: what is not trusted                       |
 * | POST /api/trust/hooks/grant    | `GrantHooksRequest` | `HookSelection`: what is still not trusted                 |
 * | GET  /api/library              |                     | `Library`                                                  |
 */

import type { CallProgress, Elicitation, ElicitationAnswer, ServerEntry, ToolResult } from '../mcp/types.ts';
import type { HookSelection, WorkflowHooks } from '../project/trust.ts';

export type * from '../mcp/types.ts';
export type { Library, LibraryItem } from '../project/library.ts';
export type { HookSelection } from '../project/trust.ts';

export interface ServerNames {
  /** Default: every server. Unknown names are ignored. */
  names?: string[];
}

export interface AddServerRequest {
  name: string;
  entry: ServerEntry;
  /** Set it when the user typed or saw this very entry: it is then trusted, and starts connecting. */
  trust?: boolean;
}

export interface InputsRequest {
  name: string;
  /** By input id. */
  values: Record<string, string>;
  /** Keep the answers in the user's data folder, for hooks and the command line. */
  remember: boolean;
}

export interface SignInReply {
  /** The page to open in a new tab. */
  url: string;
}

export interface TrustRequest {
  name: string;
  /** `ServerInfo.digest`, as it was when the user looked. */
  digest: string;
}

/** Send these two fields of the workflow. */
export type HooksRequest = WorkflowHooks;

export interface GrantHooksRequest extends WorkflowHooks {
  /** Default: all of them. */
  only?: Partial<HookSelection>;
}

export interface CallRequest {
  name: string;
  tool: string;
  /** Sent exactly as given. */
  arguments: Record<string, unknown>;
  /** Default 30. The clock stops while an elicitation waits for the user. */
  timeoutSeconds?: number;
}

/** The stream ends with one `result` or one `error`. */
export type CallEvent =
  | ({ type: 'progress' } & CallProgress)
  | ({ type: 'elicitation'; id: string } & Elicitation)
  | { type: 'result'; result: ToolResult; durationMs: number }
  | { type: 'error'; message: string; durationMs: number };

export interface AnswerRequest extends ElicitationAnswer {
  /** From the `elicitation` event. */
  id: string;
}
