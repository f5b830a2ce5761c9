// Explains why a request failed, and what to do next.
import { SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ErrorCode, LATEST_PROTOCOL_VERSION, McpError } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../workflow/errors.ts';
import { asText } from '../../workflow/mcp/arguments/fill.ts';
import { listOf, recordOf } from '../../workflow/values.ts';

export const NOT_MCP =
  'The server’s answer is not valid MCP. Check that it is an MCP server, or report that to its authors.';

const CHECK_ADDRESS = 'Check its URL and headers.';
const HTTP_REMEDIES: Record<number, string> = {
  403: 'Check that your key or account may use it.',
  413: 'Send it less.',
  429: 'Wait a while, then try again.',
};

const MCP_REMEDIES: Record<number, string> = {
  [ErrorCode.InvalidParams]: 'Correct what it names, or refresh its tools.',
  [ErrorCode.MethodNotFound]:
    'It may speak only MCP revision 2026-07-28 or later, which Runsheet does not, or not be an MCP server.',
};

const CHECK_RUNNING = 'Check its URL, and that it is running.';
/** By the system's code for a connection that failed. */
const NETWORK_REMEDIES: [RegExp, string][] = [
  [
    /CERT|SELF_SIGNED|SIGNATURE/,
    'If you trust its certificate, name that in NODE_EXTRA_CA_CERTS and start Runsheet again.',
  ],
  [
    /SSL_(WRONG_VERSION|PACKET_LENGTH)/,
    'It does not speak TLS there. Check the port, and whether its URL should begin with http://.',
  ],
  [/ENOTFOUND|EAI_AGAIN/, 'Its host name is not known. Check its URL, and your network or VPN.'],
  [/UND_ERR_SOCKET|ECONNRESET/, 'It closed the connection. Look at its log, and at any proxy in front of it.'],
];

const unsupportedRevision = (revisions: string): string =>
  `The server speaks only MCP revision ${revisions}, and Runsheet those up to ${LATEST_PROTOCOL_VERSION}. Claude Code may still call it. To use it here, let it accept an earlier revision too.`;

/** The message in the body of an HTTP error: a JSON-RPC error, a JSON field or plain text. An HTML page gives none. */
function errorBodyOf(error: unknown): { text: string; data?: unknown } {
  const body = /Error POSTing to endpoint[^:]*: (.*)/s.exec(messageOf(error))?.[1]?.trim() ?? '';
  try {
    const json = recordOf(JSON.parse(body));
    const inOtherField = json.error_description ?? json.message ?? json.detail ?? json.error;
    const { message = inOtherField, data } = recordOf(json.error);
    return { text: typeof message === 'string' ? message : '', data };
  } catch {
    return { text: body.startsWith('<') ? '' : body };
  }
}

/** The revisions that a server offers, if it refused ours. */
export function revisionsOffered(error: unknown): string | undefined {
  const { data } = error instanceof McpError ? error : errorBodyOf(error);
  const offered = listOf(recordOf(data).supported).filter((one) => /^\d{4}-\d\d-\d\d$/.test(String(one)));
  return offered.join(', ') || /protocol version is not supported: (.+)/.exec(messageOf(error))?.[1];
}

/** `quote` masks and shortens the server's own words, so that the remedy after them is never cut off. */
export function causeOf(error: unknown, quote: (text: string) => string): string {
  const revisions = revisionsOffered(error);
  if (revisions) return unsupportedRevision(quote(revisions));
  if (error instanceof McpError) return causeOfMcpError(error, quote);
  if (error instanceof Error && /^(\$?Zod|Syntax)Error$/.test(error.name)) return NOT_MCP;
  const isHttp = error instanceof StreamableHTTPError || error instanceof SseError;
  const status = Number(isHttp ? error.code : /^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(messageOf(error))?.[1]);
  if (status >= 300) {
    const remedy = HTTP_REMEDIES[status] ?? (status >= 500 ? 'Try again later, or look at its log.' : CHECK_ADDRESS);
    return `The server answered HTTP ${status}${quoteResponse(error, quote)}. ${remedy}`;
  }
  if (isHttp && status) return `The address answers, but not as an MCP server does. ${CHECK_ADDRESS}`;
  if (isHttp || (error instanceof TypeError && error.cause)) {
    const cause = error.cause as NodeJS.ErrnoException | undefined;
    const remedy = NETWORK_REMEDIES.find(([codes]) => codes.test(cause?.code ?? ''))?.[1] ?? CHECK_RUNNING;
    return `The server cannot be reached (${quote(cause?.code ?? messageOf(cause ?? error))}). ${remedy}`;
  }
  return quote(messageOf(error));
}

/** The message of an HTTP error, in a form that can follow its status code. */
export function quoteResponse(error: unknown, quote: (text: string) => string, inHeader = ''): string {
  const text = errorBodyOf(error).text || inHeader;
  return text && `: "${quote(text)}"`;
}

function causeOfMcpError({ code, message, data }: McpError, quote: (text: string) => string): string {
  if (data instanceof Error) return data.message;
  if (code === ErrorCode.RequestTimeout && 'timeout' in recordOf(data))
    return 'The server stopped answering. Check that it is an MCP server, then try again.';
  const remedy = MCP_REMEDIES[code] ?? 'Fix what it names, or check its settings and its log, then try again.';
  // Many servers keep the standard's message, such as "Internal error", and put the cause in `data`.
  const said = [message.replace(/^(MCP error -?\d+: )+/, ''), asText(data ?? '')].filter(Boolean).join(': ');
  return `The server answered with an error: ${quote(said)} (${code}). ${remedy}`;
}
