/** Says only that something changed. The browser then asks for it, so a missed event costs nothing. */
export interface ServerEvent {
  topic: 'workflows' | 'servers' | 'runs';
  /** The path, server name or run id, where there is one. */
  subject?: string;
}

type Listener = (event: ServerEvent) => void;

export interface EventBus {
  publish: Listener;
  subscribe(listener: Listener): () => void;
}

export function createEventBus(): EventBus {
  const listeners = new Set<Listener>();
  return {
    publish(event) {
      for (const listener of listeners) listener(event);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
