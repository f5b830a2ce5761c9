// MCP hooks, and the policies that demand them.
import { error, warning } from './definition.ts';

type Check = { hook: string; phase: string; reason: string };

const requiredCheckMessage = ({ hook, reason }: Check, fault: string): string =>
  `The required check "${hook}" ${fault} Why it is required: ${reason}`;

export const HOOK_PROBLEMS = {
  HOOK_STEP_MISSING: error('Its step does not exist. Choose another step or delete the hook.'),
  HOOK_PATTERN_INVALID: error<{ pattern: string }>(({ pattern }) => {
    const cause = pattern.trim() ? `"${pattern}" is not a tool pattern.` : 'It has no tool pattern.';
    return `${cause} Give one such as Edit|Write or mcp__github__*.`;
  }),
  HOOK_VARIABLE_UNAVAILABLE: error<{ raw: string; offered: string[] }>(
    ({ raw, offered }) => `${raw} has no value on this trigger. Use an input or one of ${offered.join(', ')}.`,
  ),
  HOOK_EXPECT_UNCHECKED: error(
    'Runsheet sees the result only of a detailed hook, so it cannot test this one. Make it detailed, or remove what it expects.',
  ),
  HOOK_NEVER_FIRES: warning('Its step never runs. Connect or enable the step.'),
  HOOK_ID_DUPLICATE: error('Another hook has its id. Give it an id of its own in the file.'),
  'HOOK_PATTERN_INVALID.slow': error<{ pattern: string }>(
    ({ pattern }) =>
      `"${pattern}" could take too long to match. Take out its repeated group, or its lookaround, count or back reference.`,
  ),
  HOOK_PATTERN_NEVER_MATCHES: warning<{ choice: string }>(
    ({ choice }) =>
      `No tool call matches "${choice}". Name a tool as Claude Code does, such as Edit. Only Bash(…) and PowerShell(…) take an argument.`,
  ),
  REQUIRED_CHECK_MISSING: error<Check>((check) =>
    requiredCheckMessage(check, 'has no hook. Undo its deletion, or inject the policy again.'),
  ),
  REQUIRED_CHECK_DISABLED: error<Check>((check) =>
    requiredCheckMessage(check, 'is disabled or optional. Enable its hook and make it required.'),
  ),
  REQUIRED_CHECK_MISPLACED: error<Check>((check) =>
    requiredCheckMessage(
      check,
      `is outside the "${check.phase}" phase. Move its hook back, or inject the policy again.`,
    ),
  ),
  REQUIRED_CHECK_LATE: warning<Check>((check) =>
    requiredCheckMessage(check, `runs only when the workflow ends. Move its hook to the "${check.phase}" phase.`),
  ),
  REQUIRED_CHECK_UNORDERED: error<Check & { leader: string }>((check) =>
    requiredCheckMessage(
      check,
      `must run after "${check.leader}". Move one of the two hooks, or inject the policy again.`,
    ),
  ),
  REQUIRED_CHECK_AVOIDABLE: error<Check>((check) =>
    requiredCheckMessage(
      check,
      `is avoided by a path on which a run finishes. Lead every path through the "${check.phase}" phase.`,
    ),
  ),
};

/** `steps` are the steps that the user could choose for the phase. */
type Phase = { phase: string; steps: string[]; canFinish: boolean };

function phaseRemedy({ steps, canFinish }: Phase): string {
  if (!canFinish) return 'First lead a path from a start to an end.';
  return steps.length > 0 ? `Choose its step (${steps.join(', ')}), or add the phase.` : 'Add the phase.';
}

export const POLICY_PROBLEMS = {
  PHASE_MISSING: error<Phase & { hooks: string[] }>(
    (missing) =>
      `No step that runs has the phase "${missing.phase}", needed for ${missing.hooks.join(', ')}. ${phaseRemedy(missing)}`,
  ),
  PHASE_STEP_INVALID: error<Phase & { step: string; runs: boolean }>((chosen) => {
    const fault = chosen.runs ? 'would break the required order of hooks' : 'is not a step that runs';
    return `"${chosen.step}", chosen for the phase "${chosen.phase}", ${fault}. ${phaseRemedy(chosen)}`;
  }),
  'MCP_SERVER_UNKNOWN.plugin': warning<{
    plugin: string;
    server: string;
    file: string;
    setup?: string;
    prefixServer?: string;
  }>(({ plugin, server, file, setup, prefixServer }) =>
    [
      `${plugin} needs the MCP server "${server}", which is not configured.`,
      `Add it to .mcp.json, or give the name of yours as mcp_config.server_name in ${file}.`,
      setup,
      prefixServer && `By the manifest's prefix, Claude Code may know it as "${prefixServer}".`,
    ]
      .filter(Boolean)
      .join(' '),
  ),
  OPTIONAL_HOOK_LEFT_OUT: warning<{ hook: string; phase: string }>(
    ({ hook, phase }) =>
      `The optional hook ${hook} is left out, because no step has the phase "${phase}". Give a step that phase to get it.`,
  ),
  REQUIRED_HOOK_KEPT: warning<{ hook: string }>(({ hook }) => `${hook} is required, so it cannot be skipped.`),
  POLICY_NOT_ENFORCED: warning<{ policy?: string; hook: string; cause: string }>(
    ({ policy, hook, cause }) =>
      `${policy ? `Policy ${policy}` : 'A required-after rule'} requires ${hook}, but ${cause}. Bring the hook back, or write your own .runsheet/policies.yml.`,
  ),
};
