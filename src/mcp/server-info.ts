import { isServerTrusted } from '../project/trust.ts';
import { UserError } from '../workflow/errors.ts';
import { revealHidden } from '../workflow/mcp/server-text.ts';
import { closestName } from '../workflow/names.ts';
import { describeServer } from './describe.ts';
import type { DiscoveredServer, Discovery } from './discover.ts';
import { type InputValues, launchOf, type ServerLaunch } from './launch.ts';
import type { InputRequest, ServerInfo, ServerStatus } from './types.ts';
import { storedSignIn } from './vault.ts';

export const HOW_TO_ADD =
  'Add one in the editor, or in .mcp.json: {"mcpServers": {"NAME": {"command": "npx", "args": ["-y", "PACKAGE"]}}}';

export function serverNamed({ servers, problems }: Discovery, name: string): DiscoveredServer {
  const server = servers.find((candidate) => candidate.name === name);
  if (server) return server;
  const names = servers.map((candidate) => candidate.name);
  const closest = closestName(name, names);
  let hint = HOW_TO_ADD;
  if (closest) hint = `Did you mean "${closest}"?`;
  else if (names.length > 0) hint = `There are: ${names.join(', ')}.`;
  // The server may be defined in a config file that could not be read, so those files are listed too.
  const unreadFiles = problems.map(({ source, message }) => `\n${source.path}: ${message}`).join('');
  throw new UserError('notFound', `No MCP server is named "${name}". ${hint}${unreadFiles}`);
}

/** What the definition alone says about a server. */
function idleInfoOf(server: DiscoveredServer): ServerInfo {
  const { name, source, spec, digest, problem } = server;
  const { refusal, differences = [] } = server.inClaudeCode ?? {};
  const notes = refusal ? [refusal, ...differences] : differences;
  return {
    name,
    source,
    shadowed: server.shadowed.map((other) => other.source),
    transport: spec?.transport ?? 'stdio',
    ...describeServer(server),
    // The problem is already shown as the reason for the status, so it is not repeated here.
    inClaudeCode: notes.filter((line) => line !== problem).map(revealHidden),
    digest,
    status: 'idle',
    inputs: [],
  };
}

interface Inspection {
  info: ServerInfo;
  /** Present only if the server may be started. */
  launch?: ServerLaunch;
}

/** Describes a server without starting it. */
export function inspectServer(server: DiscoveredServer, answers: InputValues): Inspection {
  const { spec, problem } = server;
  const idleInfo = idleInfoOf(server);
  if (problem || !spec) return blocked(idleInfo, 'unavailable', problem ?? '');

  const launch = launchOf(server, spec, answers);
  if (!isServerTrusted(server)) return blocked(idleInfo, 'untrusted', ...launch.problems, untrustedMessage(server));

  const unanswered = server.inputs.filter(({ id }) => !Object.hasOwn(answers, id));
  const info: ServerInfo = { ...idleInfo, inputs: unanswered.map(withoutDefaultPassword) };
  const credentials = storedCredentials(launch, answers);
  if (credentials) info.holds = credentials;
  if (launch.problems.length > 0) return blocked(info, 'unavailable', ...launch.problems);
  if (info.inputs.length > 0) return blocked(info, 'unavailable', missingInputsMessage(info));
  return { info, launch };
}

function untrustedMessage({ name, source }: DiscoveredServer): string {
  const shellArgument = /^[\w.-]+$/.test(name) ? name : JSON.stringify(name);
  return `${source.path} defines it, and you have not allowed this definition. To allow it: runsheet trust ${shellArgument}`;
}

function missingInputsMessage({ inputs }: ServerInfo): string {
  const ids = inputs.map(({ id }) => `"${id}"`).join(', ');
  return `It needs a value for ${ids}. Enter it in the editor, and have it remembered for hooks and the command line.`;
}

function blocked(info: ServerInfo, status: ServerStatus, ...reasons: string[]): Inspection {
  return { info: { ...info, status, reason: reasons.join(' ') } };
}

/** The default of a password is a secret too, so it is never shown. */
function withoutDefaultPassword(input: InputRequest): InputRequest {
  return input.password ? { ...input, default: undefined } : input;
}

function storedCredentials(launch: ServerLaunch, answers: InputValues): ServerInfo['holds'] {
  if (launch.url && storedSignIn(launch).tokens) return 'signIn';
  return Object.keys(answers).length > 0 ? 'inputs' : undefined;
}
