import type { RequestId } from '@modelcontextprotocol/client';

const EVENT_ID = /^id: ?([^\r\n]+)[\r\n]/gm;
const TAIL_LENGTH = 1000;

/** The id of the JSON-RPC request in an HTTP body. Undefined for a notification, an answer, or any other body. */
function requestIdIn(body: RequestInit['body']): RequestId | undefined {
  if (typeof body !== 'string' || !body.startsWith('{')) return undefined;
  const message = JSON.parse(body);
  return message.method ? message.id : undefined;
}

/** Passes a body on unchanged. When it ends or breaks, `onEnd` gets the id of its last event, if any had one. */
function watchBody(
  body: ReadableStream<Uint8Array>,
  onEnd: (lastEventId?: string) => void,
): ReadableStream<Uint8Array> {
  const decoder = new TextDecoder();
  // An id may be split between two chunks, so the end of each chunk is searched again with the next.
  let tail = '';
  let lastEventId: string | undefined;
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, stream) => {
      const text = tail + decoder.decode(chunk, { stream: true });
      lastEventId = [...text.matchAll(EVENT_ID)].at(-1)?.[1] ?? lastEventId;
      tail = text.slice(-TAIL_LENGTH);
      stream.enqueue(chunk);
    },
  });
  const ended = (): void => onEnd(lastEventId);
  body.pipeTo(writable).then(ended, ended);
  return readable;
}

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

  /** Watches the reply to a request, or to the resumption of its stream. Returns the response to use in its place. */
  watch(init: RequestInit | undefined, response: Response): Response {
    const resumedAfterEvent = new Headers(init?.headers).get('last-event-id');
    const resumedRequestId = resumedAfterEvent ? this.#resumable.get(resumedAfterEvent) : undefined;
    const id = resumedRequestId ?? requestIdIn(init?.body);
    if (id === undefined) return response;
    if (!response.ok) {
      // The SDK reports a refused request itself, but not a refused resumption.
      if (resumedRequestId !== undefined) this.#onEnded(id);
      return response;
    }
    // Such a reply has no content, so no answer will come in it.
    if (response.status === 202 || !response.body) {
      this.#onEnded(id);
      return response;
    }
    const body = watchBody(response.body, (lastEventId) => this.#bodyEnded(id, lastEventId));
    return new Response(body, response);
  }

  /**
   * If the body had an event id, the SDK will resume the stream from there, so the reply has not ended yet.
   * This also forgets the event ids of requests that are no longer pending.
   */
  #bodyEnded(id: RequestId, lastEventId: string | undefined): void {
    for (const [eventId, requestId] of this.#resumable) {
      if (!this.#isPending(requestId)) this.#resumable.delete(eventId);
    }
    if (lastEventId) this.#resumable.set(lastEventId, id);
    else this.#onEnded(id);
  }
}
