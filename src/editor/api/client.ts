import type { ApiFailure } from '../../server/failure.ts';
import { currentToken } from './token.ts';

export class ApiError extends Error {
  readonly kind: ApiFailure['kind'] | 'offline';

  constructor(kind: ApiError['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** Sends a request to `/api/<path>` and throws an `ApiError`, fit to show, unless it succeeds. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${currentToken()}` };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch((error: unknown) => {
    if (init.signal?.aborted) throw error;
    throw new ApiError('offline', 'Runsheet is not running. Start it again in the terminal.');
  });
  if (response.ok) return response;
  const failure: Partial<ApiFailure> = await response.json().catch(() => ({}));
  throw new ApiError(
    failure.kind ?? 'internal',
    failure.message ?? `The server answered ${response.status}. Reload the page.`,
  );
}

export function jsonRequest(method: string, body: unknown, signal?: AbortSignal): RequestInit {
  return { method, signal, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

async function json<Reply>(path: string, init?: RequestInit): Promise<Reply> {
  const text = await (await request(path, init)).text();
  return text ? JSON.parse(text) : (undefined as Reply);
}

export const api = {
  get: <Reply>(path: string): Promise<Reply> => json(path),
  post: <Reply>(path: string, body: unknown = {}): Promise<Reply> => json(path, jsonRequest('POST', body)),
  put: <Reply>(path: string, body: unknown): Promise<Reply> => json(path, jsonRequest('PUT', body)),
};

/** The lines of a streamed reply, as they arrive. */
export async function* linesOf(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop() ?? '';
    yield* lines.filter(Boolean);
  }
}
