import { keepingDigits } from '../../workflow/numbers.ts';

/** Captures a key such as `"minimum":` or `"multipleOf":`, and its number. */
const SCHEMA_BOUND = /("(?:exclusiveM|m)(?:in|ax|ultiple)[A-Za-z]*"\s*:\s*)(-?\d[\d.eE+-]*)/g;

/** Rewrites a message so that long numbers in a result or a schema keep their digits when parsed. */
export function withExactResult(message: string): string {
  if (message.includes('"structuredContent"')) return keepingDigits(message);
  if (!message.includes('"inputSchema"')) return message;
  // `keepingDigits` puts quotes around each number that parsing would round. A bound such as `maximum` must stay a
  // number, so it is rounded here, after which parsing no longer changes it.
  const withRoundedBounds = message.replace(SCHEMA_BOUND, (_, key, bound) => key + JSON.stringify(Number(bound)));
  return keepingDigits(withRoundedBounds);
}

/** Applies `withExactResult` to an HTTP body, which is one message, or a stream with a message on each line. */
export function withExactResults(response: Response): Response {
  // Only a successful response with a body can hold a result. `new Response` refuses any body for status 204.
  if (!response.ok || !response.body || response.status === 204) return response;
  const isStream = response.headers.get('content-type')?.includes('event-stream');
  const exact = isStream ? exactLines() : exactWholeBody();
  const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(exact);
  return new Response(text.pipeThrough(new TextEncoderStream()), response);
}

function exactWholeBody(): TransformStream<string, string> {
  let body = '';
  return new TransformStream({
    transform(chunk) {
      body += chunk;
    },
    flush: (stream) => stream.enqueue(withExactResult(body)),
  });
}

/** Passes each line on as soon as it is complete. */
function exactLines(): TransformStream<string, string> {
  let unfinished = '';
  return new TransformStream({
    transform(chunk, stream) {
      const lastLineBreak = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r'));
      if (lastLineBreak < 0) {
        unfinished += chunk;
        return;
      }
      const wholeLines = unfinished + chunk.slice(0, lastLineBreak + 1);
      stream.enqueue(wholeLines.replace(/[^\r\n]+/g, withExactResult));
      unfinished = chunk.slice(lastLineBreak + 1);
    },
    flush: (stream) => stream.enqueue(withExactResult(unfinished)),
  });
}
