import { ProtocolErrorCode, type RequestId, type Transport } from '@modelcontextprotocol/client';

interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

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
      // Over HTTP, MCP revision 2026-07-28 cancels a request by closing its reply, and sends no notification.
      options?.requestSignal?.addEventListener('abort', () => this.#ids.delete(message.id));
      await send(message, options).catch((error) => {
        this.#ids.delete(message.id);
        throw error;
      });
    };
    // When the client connects, it keeps this handler and calls it before its own.
    transport.onmessage = (message) => {
      // A message with a method is the server's own request or notification, and answers nothing.
      if ('method' in message) return;
      if (message.id !== undefined) this.#ids.delete(message.id);
      // A server that cannot read a request answers with an error that has no id.
      else if ('error' in message) this.#answerNewest(message.error);
    };
  }

  clear(): void {
    this.#ids.clear();
  }

  has(id: RequestId): boolean {
    return this.#ids.has(id);
  }

  /** The request fails with a `ProtocolError` whose `data` is an `Error` with this reason. */
  fail(id: RequestId, reason: string): void {
    this.#answer(id, { code: ProtocolErrorCode.InternalError, message: reason, data: new Error(reason) });
  }

  /** Takes an error that names no request as the answer to the newest one. */
  #answerNewest(error: RpcError): void {
    const newestId = [...this.#ids].at(-1);
    if (newestId !== undefined) this.#answer(newestId, error);
  }

  /** Passes the client an error as if the server had answered with it. */
  #answer(id: RequestId, error: RpcError): void {
    const wasPending = this.#ids.delete(id);
    if (wasPending) this.#transport?.onmessage?.({ jsonrpc: '2.0', id, error });
  }
}
