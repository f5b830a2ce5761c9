import type { Hono } from 'hono';
import type { EventBus } from './events.ts';

/** What every group of routes is given. */
export interface ServerContext {
  /** The project's folder, absolute. */
  root: string;
  /** The file named on the command line, relative to `root`. It alone may be read from outside the project. */
  launchFile?: string;
  events: EventBus;
  /** Registers clean-up for when the server stops. */
  onClose(cleanUp: () => unknown): void;
}

/** Each file in `routes/` exports one of these as `routes`; it is mounted at `/api/<file name>`. */
export type Routes = (context: ServerContext) => Hono;
