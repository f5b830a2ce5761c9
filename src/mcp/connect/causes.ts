// Explains why a request failed, and what to do next.
import {
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../workflow/errors.ts';
import { asText } from '../../workflow/mcp/arguments/fill.ts';
import { listOf, recordOf } from '../../workflow/values.ts';
import { NEW_REVISION } from './client.ts';

export const NOT_MCP =
  'The server’s answer is not valid MCP. Check that it is an MCP server, or report that to its authors.';

export const CLOSED = 'The server closed the connection. Check that it is running, then try again.';

const CHECK_ADDRESS = 'Check its URL and headers.';
const NOT_AN_MCP_ADDRESS = `The address answers, but not as an MCP server does. ${CHECK_ADDRESS}`;

/** By the code of a fault that the client has found itself. */
const CLIENT_CAUSES: Partial<Record<SdkErrorCode, string>> = {
  [SdkErrorCode.RequestTimeout]: 'The server stopped answering. Check that it is an MCP server, then try again.',
  [SdkErrorCode.ConnectionClosed]: CLOSED,
  [SdkErrorCode.InvalidResult]: NOT_MCP,
  [SdkErrorCode.ClientHttpUnexpectedContent]: NOT_AN_MCP_ADDRESS,
  [SdkErrorCode.InputRequiredRoundsExceeded]:
    'The server kept asking for input, and gave no result. Check your answers, or look at its log.',
};

const HTTP_REMEDIES: Record<number, string> = {
  403: 'Check that your key or account may use it.',
  413: 'Send it less.',
  429: 'Wait a while, then try again.',
};

/** A header parameter differs from its argument, as it does when the tool's schema has changed. */
const HEADER_MISMATCH = -32020;

const MCP_REMEDIES: Record<number, string> = {
  [ProtocolErrorCode.InvalidParams]: 'Correct what it names, or refresh its tools.',
  [ProtocolErrorCode.MethodNotFound]: 'Check that it is an MCP server.',
  [HEADER_MISMATCH]: 'Refresh its tools, and check that no proxy drops Mcp- headers.',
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
  `The server speaks only MCP revision ${revisions}, and Runsheet those up to ${NEW_REVISION}. Claude Code may still call it. To use it here, let it accept an earlier revision too.`;

/** The message in the body of an HTTP error: a JSON-RPC error, a JSON field or plain text. An HTML page gives none. */
function errorBodyOf(error: unknown): { text: string; data?: unknown } {
  const body = /Error POSTing to endpoint[^:]*: (.*)/s.exec(messageOf(error))?.[1]?.trim() ?? '';
  try {
    const json = recordOf(JSON.parse(body));
    const rpcError = recordOf(json.error);
    const inOtherField = json.error_description ?? json.message ?? json.detail ?? json.error;
    const message = rpcError.message === undefined ? inOtherField : rpcError.message;
    return { text: typeof message === 'string' ? message : '', data: rpcError.data };
  } catch {
    return { text: body.startsWith('<') ? '' : body };
  }
}

/** The MCP revisions that a server offers, joined by commas. Returns undefined if the error is not about revisions. */
export function revisionsOffered(error: unknown): string | undefined {
  // A server that refuses our revision may list its own in the error's data.
  const { data } = error instanceof ProtocolError ? error : errorBodyOf(error);
  const offered = listOf(recordOf(data).supported).filter((one) => /^\d{4}-\d\d-\d\d$/.test(String(one)));
  if (offered.length > 0) return offered.join(', ');
  // If a server answers `initialize` with a revision that the SDK rejects, only the error's message names that revision.
  return /protocol version is not supported: (.+)/.exec(messageOf(error))?.[1];
}

export function httpStatusOf(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status;
  if (error instanceof SseError) return error.code;
  // The SSE transport gives the status of a refused request only in its message.
  const inMessage = /^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(messageOf(error))?.[1];
  return inMessage ? Number(inMessage) : undefined;
}

/** `quote` masks and shortens the server's own words, so that the remedy after them is never cut off. */
export function causeOf(error: unknown, quote: (text: string) => string): string {
  const revisions = revisionsOffered(error);
  if (revisions) return unsupportedRevision(quote(revisions));
  if (error instanceof ProtocolError) return causeOfMcpError(error, quote);
  const isUnreadableAnswer = error instanceof Error && /^(\$?Zod|Syntax)Error$/.test(error.name);
  if (isUnreadableAnswer) return NOT_MCP;
  const status = httpStatusOf(error) ?? 0;
  if (status >= 300) return `The server answered HTTP ${status}${quoteResponse(error, quote)}. ${httpRemedy(status)}`;
  // The request succeeded as HTTP, so it was the content of the reply that failed.
  if (status) return NOT_AN_MCP_ADDRESS;
  if (error instanceof SdkError) return CLIENT_CAUSES[error.code] ?? quote(error.message);
  const isFailedFetch = error instanceof TypeError && error.cause;
  if (isFailedFetch || error instanceof SseError) return causeOfNetworkError(error, quote);
  return quote(messageOf(error));
}

function httpRemedy(status: number): string {
  if (status >= 500) return 'Try again later, or look at its log.';
  return HTTP_REMEDIES[status] ?? CHECK_ADDRESS;
}

function causeOfNetworkError(error: Error, quote: (text: string) => string): string {
  const cause = error.cause as NodeJS.ErrnoException | undefined;
  const remedy = NETWORK_REMEDIES.find(([codes]) => codes.test(cause?.code ?? ''))?.[1] ?? CHECK_RUNNING;
  const detail = cause?.code ?? messageOf(cause ?? error);
  return `The server cannot be reached (${quote(detail)}). ${remedy}`;
}

/**
 * The message of an HTTP error as `: "message"`, or '' if it has none. `inHeader` is the reason from the reply's
 * WWW-Authenticate header, and is used if the body gives none.
 */
export function quoteResponse(error: unknown, quote: (text: string) => string, inHeader = ''): string {
  const text = errorBodyOf(error).text || inHeader;
  return text ? `: "${quote(text)}"` : '';
}

function causeOfMcpError({ code, message, data }: ProtocolError, quote: (text: string) => string): string {
  // We made this error ourselves, in `PendingRequests.fail`.
  if (data instanceof Error) return data.message;
  const remedy = MCP_REMEDIES[code] ?? 'Fix what it names, or check its settings and its log, then try again.';
  // Many servers keep the standard's message, such as "Internal error", and put the cause in `data`.
  const withoutPrefix = message.replace(/^(MCP error -?\d+: )+/, '');
  const serverText = [withoutPrefix, asText(data ?? '')].filter(Boolean).join(': ');
  return `The server answered with an error: ${quote(serverText)} (${code}). ${remedy}`;
}
