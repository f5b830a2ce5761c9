import { isServerTrusted } from '../project/trust.ts';
import { UserError } from '../workflow/errors.ts';
import { revealHidden } from '../workflow/mcp/server-text.ts';
import { closestName } from '../workflow/names.ts';
import { describeServer } from './describe.ts';
import type { DiscoveredServer, Discovery } from './discover.ts';
import { type InputValues, type Launch, launchOf } from './launch.ts';
import type { ServerInfo } from './types.ts';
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
  const unread = problems.map(({ source, message }) => `\n${source.path}: ${message}`).join('');
  throw new UserError('notFound', `No MCP server is named "${name}". ${hint}${unread}`);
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

/** Describes a server without starting it. The result has a `launch` only if the server may be started. */
export function inspectServer(server: DiscoveredServer, answers: InputValues): { info: ServerInfo; launch?: Launch } {
  const { name, source, spec, problem } = server;
  const info = idleInfoOf(server);
  const blocked = (status: ServerInfo['status'], ...reasons: string[]): { info: ServerInfo } => ({
    info: { ...info, status, reason: reasons.join(' ') },
  });
  if (problem || !spec) return blocked('unavailable', problem ?? '');

  const launch = launchOf(server, spec, answers);
  if (!isServerTrusted(server)) {
    const shellArgument = /^[\w.-]+$/.test(name) ? name : JSON.stringify(name);
    return blocked(
      'untrusted',
      ...launch.problems,
      `${source.path} defines it, and you have not allowed this definition. To allow it: runsheet trust ${shellArgument}`,
    );
  }
  const unanswered = server.inputs.filter(({ id }) => !Object.hasOwn(answers, id));
  info.inputs = unanswered.map((input) => (input.password ? { ...input, default: undefined } : input));
  if (Object.keys(answers).length > 0) info.holds = 'inputs';
  if (launch.url && storedSignIn(launch).tokens) info.holds = 'signIn';
  if (launch.problems.length > 0) return blocked('unavailable', ...launch.problems);
  if (info.inputs.length > 0) {
    const ids = info.inputs.map(({ id }) => `"${id}"`).join(', ');
    return blocked(
      'unavailable',
      `It needs a value for ${ids}. Enter it in the editor, and have it remembered for hooks and the command line.`,
    );
  }
  return { info, launch };
}
