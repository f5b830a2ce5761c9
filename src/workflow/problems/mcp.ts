// An MCP action as it is stored, and against its live server.
import { error, warning } from './definition.ts';

type OfServer = { server: string };

export const MCP_PROBLEMS = {
  MCP_SERVER_MISSING: error('No server is chosen. Choose one in the MCP wizard.'),
  MCP_TOOL_MISSING: error('No tool is chosen. Choose one in the MCP wizard.'),
  MCP_PARAM_REQUIRED: error<{ name: string }>(
    ({ name }) => `The required parameter "${name}" has no value. Fill it in.`,
  ),
  MCP_PARAM_TYPE: warning<{ name: string; fault: string }>(
    ({ name, fault }) => `The value of "${name}" does not fit. ${fault} Correct it in the MCP wizard.`,
  ),
  MCP_PARAM_INVALID: warning<{ fault: string }>(
    ({ fault }) => `The tool would refuse these arguments. ${fault} Use the MCP wizard.`,
  ),
  MCP_PARAM_UNKNOWN: warning<{ name: string; meant: string }>(
    ({ name, meant }) => `The tool has no parameter "${name}". Did you mean "${meant}"?`,
  ),
  MCP_NL_CONFIG_MISSING: error('The arguments are not described. Say what the agent should pass.'),
  MCP_NL_DESC_TOO_SHORT: error<{ min: number }>(
    ({ min }) => `The description is too short. Write at least ${min} characters.`,
  ),
  MCP_FULL_NL_CONFIG_MISSING: error('There is no task. Say what the agent should achieve.'),
  MCP_TASK_DESC_TOO_SHORT: error<{ min: number }>(
    ({ min }) => `The task is too short. Write at least ${min} characters.`,
  ),
  MCP_FULL_NL_TOOL_SET: error<{ tool: string }>(
    ({ tool }) => `The agent chooses the tool in this mode, yet "${tool}" is set. Clear the tool or change the mode.`,
  ),
  MCP_DIRECT_NOT_DETAILED: warning(
    'Only a detailed step can be direct, so the agent makes this call. Change the mode, or remove "direct".',
  ),
  MCP_DIRECT_IN_SUB_FLOW: warning(
    'Runsheet does not follow a sub-flow, so the agent makes this direct call. Move the step to the main flow.',
  ),
  MCP_DIRECT_FREE_VARIABLE: error<{ raw: string }>(
    ({ raw }) => `Runsheet makes this call, and has no value for ${raw}. Use an input or a step's result.`,
  ),
  MCP_DIRECT_SHARED_SERVER: warning<OfServer & { other: string }>(
    ({ server, other }) =>
      `Runsheet connects to "${server}" separately from the agent, which uses it in "${other}". The two share no session, such as a browser's open page. If they must, let the agent make every call.`,
  ),
  MCP_FULL_NL_NO_TOOLS: warning(
    "The server's tools are not stored, so the export cannot list them. Finish the MCP wizard with the server running.",
  ),
};

/** Always warnings: a server never blocks a saved step. */
export const SERVER_PROBLEMS = {
  MCP_SERVER_UNKNOWN: warning<OfServer>(
    ({ server }) => `No server is called "${server}" here. Add it, or rebind to another server.`,
  ),
  MCP_SERVER_UNTRUSTED: warning<OfServer>(
    ({ server }) => `The server "${server}" is not trusted yet. Review its command in Servers.`,
  ),
  MCP_SERVER_SIGN_IN: warning<OfServer>(
    ({ server }) => `The server "${server}" needs you to sign in. Do so in Servers.`,
  ),
  MCP_SERVER_UNAVAILABLE: warning<OfServer>(
    ({ server }) => `The server "${server}" is unavailable. Servers shows why.`,
  ),
  MCP_TOOL_GONE: warning<{ change: string }>(({ change }) => `${change} Choose another.`),
  MCP_TOOL_CHANGED: warning<OfServer & { change: string; more: number }>(
    ({ server, change, more }) =>
      `${change}${more > 0 ? ` (and ${more} more)` : ''} Review the change on "${server}", and update.`,
  ),
};
