import type { ServerEvent } from '../../server/events.ts';
import { linesOf, request } from './client.ts';

const RETRY_MS = 1000;

type Listener = (subject?: string) => void;

const listeners = new Set<{ topic: ServerEvent['topic']; listener: Listener }>();
let stream: AbortController | undefined;

/** Calls back when something changes, and with no subject after each (re)connection, when anything may have. */
export function onServerEvent(topic: ServerEvent['topic'], listener: Listener): () => void {
  const entry = { topic, listener };
  listeners.add(entry);
  followVisibility();
  return () => listeners.delete(entry);
}

// A browser allows six connections to one host, so a hidden tab gives its stream up.
function followVisibility(): void {
  if (document.hidden) {
    stream?.abort();
    stream = undefined;
  } else if (!stream) {
    stream = new AbortController();
    void listen(stream.signal);
  }
}
document.addEventListener('visibilitychange', followVisibility);

async function listen(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      const response = await request('events', { signal });
      for (const { listener } of [...listeners]) listener();
      for await (const line of linesOf(response)) {
        if (!line.startsWith('data:')) continue;
        const event: ServerEvent = JSON.parse(line.slice('data:'.length));
        for (const { topic, listener } of [...listeners]) if (topic === event.topic) listener(event.subject);
      }
    } catch {
      // Whoever needs the server reports its absence; the stream only keeps trying.
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}
