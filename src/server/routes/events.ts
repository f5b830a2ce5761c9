import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { Routes } from '../context.ts';

export const routes: Routes = ({ events }) =>
  new Hono().get('/', (c) =>
    streamSSE(c, async (stream) => {
      const unsubscribe = events.subscribe((event) => void stream.writeSSE({ data: JSON.stringify(event) }));
      await stream.write(': open\n\n');
      await new Promise<void>((closed) => stream.onAbort(closed));
      unsubscribe();
    }),
  );
