import type { AttachedFile } from '../../export/attachments.ts';
import type { ErrorReply, Input, Line, Reply, RouteName, ServerTools, Topic } from '../../server/contract.ts';
import type { Attachment } from '../../workflow/document.ts';
import type { localRoutes, projectRoutes } from './http.ts';

/** `keepalive` lets a request outlive its page. */
export type RequestOptions = Pick<RequestInit, 'signal' | 'keepalive'>;

export type Method<Name extends RouteName> =
  Input<Name> extends undefined
    ? () => Promise<Reply<Name>>
    : (input: Input<Name>, options?: RequestOptions) => Promise<Reply<Name>>;
export type StreamMethod<Name extends RouteName> = (
  input: Input<Name>,
  options?: RequestOptions,
) => AsyncIterable<Line<Name>>;

/** The requests that need Runsheet to run on the user's machine. */
export type LocalApp = typeof localRoutes;

export type ListedTools = Pick<ServerTools, 'tools' | 'skipped' | 'outputs'>;
export type PastedToolLists = ReadonlyMap<string, ListedTools>;

export interface KeptFile extends AttachedFile {
  bytes: Uint8Array;
}

/** What the static build has in place of a project and its servers. */
export interface BrowserStore {
  /** False if the browser blocks storage. Everything is then lost when the page closes. */
  isPersistent: boolean;
  emptyTrash(): Promise<void>;
  /** Every workflow and scenario file, under its path in a project. */
  projectFiles(): Promise<WorkflowFiles[]>;
  /** Keeps a file to be attached to the named workflow, and returns the path that it has in a project. */
  keepFile(workflowName: string, file: File): Promise<string>;
  /** The files that this browser has for these attachments, by the attachment's name. */
  attachedFiles(attachments: Attachment[]): Promise<Record<string, KeptFile>>;
  toolLists(): Promise<PastedToolLists>;
  /** Pass undefined to remove the server's list. */
  setToolList(server: string, list: ListedTools | undefined): Promise<void>;
}

/** A workflow and its scenarios, with their paths in a project. */
export interface WorkflowFiles {
  workflow: { path: string; content: string };
  scenarios?: { path: string; content: string };
}

/** All of the editor's input and output. `http.ts` lists the methods, and each takes its types from its route. */
export interface Backend extends Readonly<typeof projectRoutes> {
  /**
   * Calls `listener` after a change. A call without a subject means that anything may have changed. Returns a function
   * that unsubscribes.
   */
  onChange(topic: Topic, listener: (subject?: string) => void): () => void;
  /** A backend has one of these two. */
  local?: LocalApp;
  browser?: BrowserStore;
}

/** The error of a failed request. Its message can be shown to the user. */
export class BackendError extends Error {
  constructor(
    readonly kind: ErrorReply['kind'] | 'offline',
    message: string,
  ) {
    super(message);
  }
}

export let backend: Backend;

/** The page's entry point calls this before it renders. */
export function setBackend(chosen: Backend): void {
  backend = chosen;
}

/** Throws in the static build. Code that also works there uses `backend.local` instead. */
export function localApp(): LocalApp {
  if (backend.local) return backend.local;
  throw new BackendError('offline', 'This needs Runsheet on your machine. Start it in your project with `runsheet`.');
}
