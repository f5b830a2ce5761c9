import type { RequestId } from '@modelcontextprotocol/client';

const EVENT_ID = /^id: ?([^\r\n]+)[\r\n]/gm;

/** Reports when the HTTP reply to a request has finally ended, with or without an answer in it. */
export class ReplyWatcher {
  /** Requests by the id of their last event. The SDK resumes such a stream, and sends that id when it does. */
  readonly #resumable = new Map<string, RequestId>();
  readonly #onEnded: (id: RequestId) => void;
  readonly #isPending: (id: RequestId) => boolean;

  constructor(isPending: (id: RequestId) => boolean, onEnded: (id: RequestId) => void) {
    this.#isPending = isPending;
    this.#onEnded = onEnded;
  }

  watch(init: RequestInit | undefined, response: Response): Response {
    const resumed = this.#resumable.get(new Headers(init?.headers).get('last-event-id') ?? '');
    const sent = typeof init?.body === 'string' && init.body.startsWith('{') ? JSON.parse(init.body) : {};
    const id: RequestId | undefined = resumed ?? (sent.method && sent.id);
    if (id === undefined) return response;
    if (!response.ok || response.status === 202 || !response.body) {
      if (resumed !== undefined || response.ok) this.#onEnded(id);
      return response;
    }
    const decoder = new TextDecoder();
    let tail = '';
    let lastEventId: string | undefined;
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, stream) => {
        const text = tail + decoder.decode(chunk, { stream: true });
        lastEventId = [...text.matchAll(EVENT_ID)].at(-1)?.[1] ?? lastEventId;
        tail = text.slice(-1000);
        stream.enqueue(chunk);
      },
    });
    const ended = (): void => {
      for (const [event, request] of this.#resumable) if (!this.#isPending(request)) this.#resumable.delete(event);
      if (lastEventId) this.#resumable.set(lastEventId, id);
      else this.#onEnded(id);
    };
    response.body.pipeTo(writable).then(ended, ended);
    return new Response(readable, response);
  }
}
