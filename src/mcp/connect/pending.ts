import { ProtocolErrorCode, type RequestId, type Transport } from '@modelcontextprotocol/client';

/** The requests that await an answer. The SDK lets one run into its timeout even when no answer can come any more. */
export class PendingRequests {
  readonly #ids = new Set<RequestId>();
  #transport?: Transport;

  /** Wraps the transport, to note each request and its answer. Call it before the client connects. */
  watch(transport: Transport): void {
    this.clear();
    this.#transport = transport;
    const send = transport.send.bind(transport);
    transport.send = async (message, options) => {
      if ('method' in message && message.method === 'notifications/cancelled') {
        this.#ids.delete(message.params?.requestId as RequestId);
      }
      const isRequest = 'method' in message && 'id' in message;
      if (!isRequest) return send(message, options);
      this.#ids.add(message.id);
      // Over HTTP, the new revision cancels a request by closing its reply.
      options?.requestSignal?.addEventListener('abort', () => this.#ids.delete(message.id));
      await send(message, options).catch((error) => {
        this.#ids.delete(message.id);
        throw error;
      });
    };
    transport.onmessage = (message) => {
      // A message with a method is the server's own request or notification, and answers nothing.
      if ('method' in message) return;
      if (message.id !== undefined) this.#ids.delete(message.id);
      else if ('error' in message) this.#answer(undefined, message.error);
    };
  }

  clear(): void {
    this.#ids.clear();
  }

  has(id: RequestId): boolean {
    return this.#ids.has(id);
  }

  /** The request fails with a `ProtocolError` whose `data` is an `Error` with this reason. */
  fail(id: RequestId | undefined, reason: string): void {
    this.#answer(id, { code: ProtocolErrorCode.InternalError, message: reason, data: new Error(reason) });
  }

  /**
   * Answers a pending request with an error. A server that cannot read a request cannot give its id, so an error with
   * no id goes to the newest request.
   */
  #answer(givenId: RequestId | undefined, error: { code: number; message: string; data?: unknown }): void {
    const id = givenId ?? [...this.#ids].at(-1);
    if (id !== undefined && this.#ids.delete(id)) this.#transport?.onmessage?.({ jsonrpc: '2.0', id, error });
  }
}
