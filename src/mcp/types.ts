import type { ToolSnapshot } from '../workflow/mcp/action.ts';
import type { Output } from '../workflow/results.ts';

/** Where a server is defined. */
export interface ServerSource {
  /** Such as `Claude Code` or `VS Code`. */
  client: string;
  /** Only `project` needs trust. `local` is the user's own entry for this one project. */
  scope: 'managed' | 'local' | 'project' | 'user';
  /** For display: relative to the project for a project's file, and otherwise absolute or starting with `~`. */
  path: string;
}

/** `idle`: nobody has asked for it yet. */
export type ServerStatus = 'idle' | 'connecting' | 'available' | 'unavailable' | 'untrusted' | 'needsSignIn';

/** A value that the server's config asks the user for. */
export interface InputRequest {
  id: string;
  description?: string;
  password: boolean;
  /** Never given for a password. */
  default?: string;
  /** Present when the answer is one of a list. */
  options?: string[];
}

export interface ServerInfo {
  name: string;
  /** The definition that wins. */
  source: ServerSource;
  /** Other definitions of the same name, in order of precedence. */
  shadowed: ServerSource[];
  transport: 'stdio' | 'http' | 'sse';
  /** The command line or URL, with secrets masked. */
  command: string;
  /** The rest of what trust covers, one line for each item, with secrets masked: environment, headers, folder, helper. */
  details: string[];
  /** Why Claude Code will not load this definition, or how it runs it differently. */
  inClaudeCode: string[];
  /** Send it back to trust exactly what was shown. */
  digest: string;
  status: ServerStatus;
  /** Why it is not available, with the remedy. */
  reason?: string;
  /** The end of its stderr, when it is unavailable. */
  stderr?: string;
  toolCount?: number;
  /** Inputs that still need an answer. While there are any, a trusted server is `unavailable`. */
  inputs: InputRequest[];
  /** What Runsheet stores for this server. The user can delete it. */
  holds?: 'signIn' | 'inputs';
}

/** A config file that could not be read. A bad entry is an unavailable server instead. */
export interface ConfigProblem {
  source: ServerSource;
  message: string;
}

export interface ServerList {
  servers: ServerInfo[];
  problems: ConfigProblem[];
}

export interface ServerTools {
  server: ServerInfo;
  /** Empty unless the server is available. Each has an `inputSchema`, and can be saved in a workflow as it is. */
  tools: ToolSnapshot[];
  /** A sentence for each tool that was left out because it is malformed. */
  skipped: string[];
  /** By tool, the fields of its output schema. */
  outputs: Record<string, Output[]>;
}

/** An entry of `.mcp.json`. */
export type ServerEntry =
  | { type?: 'stdio'; command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { type: 'http' | 'sse'; url: string; headers?: Record<string, string> };

/** `data` is base64. Content of an unknown kind arrives as `text` holding its JSON. */
export type ResultContent =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; mimeType: string; data: string }
  | { type: 'resource_link'; uri: string; name?: string; description?: string; mimeType?: string }
  | { type: 'resource'; resource: { uri: string; mimeType?: string; text?: string; blob?: string } };

export interface ToolResult {
  content: ResultContent[];
  structuredContent?: unknown;
  /** The tool ran and reported a failure. */
  isError?: boolean;
  /** Present when the result was cut: a sentence that says so, and how large it was. */
  cut?: string;
}

export interface CallProgress {
  progress: number;
  total?: number;
  message?: string;
}

/** A server's request for input. Show a `url` in full, and open it only when the user agrees. */
export type Elicitation =
  | { mode: 'form'; message: string; requestedSchema: Record<string, unknown> }
  | { mode: 'url'; message: string; url: string };

export interface ElicitationAnswer {
  action: 'accept' | 'decline' | 'cancel';
  content?: Record<string, unknown>;
}
