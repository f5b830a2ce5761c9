import type { Failure, Input, Line, Reply, RouteName, ServerTools, Topic } from '../../server/contract.ts';
import type { ArchivedFile } from '../ui/archive.ts';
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

/** What only Runsheet on the user's own machine can do. */
export type LocalApp = typeof localRoutes;

export type ToolList = Pick<ServerTools, 'tools' | 'skipped' | 'outputs'>;
export type PastedLists = ReadonlyMap<string, ToolList>;

/** What the static build has in place of a project and its servers. */
export interface BrowserStore {
  /** False where the browser blocks its storage, so that all is gone with the page. */
  isLasting: boolean;
  emptyTrash(): Promise<void>;
  /** Every workflow and scenario file, under its path in a project. */
  projectFiles(): Promise<ArchivedFile[]>;
  toolLists(): Promise<PastedLists>;
  setToolList(server: string, list: ToolList | undefined): Promise<void>;
}

/** The editor's only way to the outside. `http.ts` lists the methods, each beside the route that gives it its types. */
export interface Backend extends Readonly<typeof projectRoutes> {
  /** Calls back when something changes, and with no subject when anything may have. Returns a function that stops it. */
  onChange(topic: Topic, listener: (subject?: string) => void): () => void;
  /** A backend has one of these two. */
  local?: LocalApp;
  browser?: BrowserStore;
}

/** What a method rejects with. Its message is fit to show. */
export class BackendError extends Error {
  constructor(
    readonly kind: Failure['kind'] | 'offline',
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

/** For code that has no meaning without the local app. Code that can do without it asks `backend.local`. */
export function localApp(): LocalApp {
  if (backend.local) return backend.local;
  throw new BackendError('offline', 'This needs Runsheet on your machine. Start it in your project with `runsheet`.');
}
