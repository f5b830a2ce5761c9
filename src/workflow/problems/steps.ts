// Problems with the content of a step.
import { error, warning } from './definition.ts';

export const STEP_PROBLEMS = {
  UNKNOWN_KIND: error<{ type: string }>(
    ({ type }) => `The kind "${type}" is unknown. Its data is kept; replace, disable or delete the step to export.`,
  ),
  PROMPT_EMPTY: error('The prompt is empty. Write what the agent should do.'),
  'PROMPT_EMPTY.codex': error('The prompt is empty. Write what Codex should do.'),
  AGENT_EMPTY: error('The sub-agent has nothing to do. Write its task.'),
  SKILL_MISSING: error('No skill is chosen. Pick one or type its name.'),
  LIBRARY_REFUSED: warning<{ kind: string; name: string; cause: string }>(
    ({ kind, name, cause }) => `Claude Code will not let the model run the ${kind} "${name}". ${cause}`,
  ),
  LIBRARY_UNKNOWN: warning<{ kind: string; name: string; closest?: string }>(
    ({ kind, name, closest }) =>
      `No ${kind} "${name}" was found for Claude Code on this computer. ${closest ? `Did you mean "${closest}"?` : 'Install it, or choose another.'}`,
  ),
  SUB_FLOW_MISSING: error('Its sub-flow does not exist. Choose one or create one.'),
  KIND_IN_SUB_FLOW: warning(
    'A sub-flow runs inside a sub-agent, which cannot ask the user and may not be able to start another agent. Move this step to the main flow.',
  ),
  COMMAND_EMPTY: error('The command is empty. Write what to run.'),
  COMMAND_HAS_VARIABLE: error<{ raw: string }>(
    ({ raw }) =>
      `${raw} is not allowed in a command, where its value could become shell syntax. Put it in the environment, and write "$NAME" in the command.`,
  ),
  'COMMAND_HAS_VARIABLE.cwd': error<{ raw: string }>(
    ({ raw }) =>
      `${raw} is not allowed in the working directory. Put it in the environment, and start the command with cd "$NAME".`,
  ),
  COMMAND_FOLDER_OUTSIDE: error<{ cwd: string }>(
    ({ cwd }) => `The folder "${cwd}" is outside the agent's working directory. Give a relative path without "..".`,
  ),
  ENV_NAME_INVALID: error<{ name: string }>(
    ({ name }) =>
      `"${name}" is not a valid name for an environment variable. Use A to Z, digits and _, and no digit first.`,
  ),
  COMMAND_NOT_ENFORCED: error(
    'Runsheet does not follow the steps of a sub-flow, so it cannot require this command. Move it to the main flow, or do not require it.',
  ),
  COMMAND_RECHECK_UNDECIDED: warning(
    'Is this command a check, which runs again if files change after it passed, or an action such as a deploy? Choose one ("recheck": true or false). Until then, a run fails if files change after it passed.',
  ),
  COMMAND_PIPE_CUT: warning<{ reader: string }>(
    ({ reader }) =>
      `"${reader}" may cut off the program before it in the pipe, and that fails a required command. Use one that reads all its input, such as tail.`,
  ),
  'FIELD_IGNORED.message': warning('Only an end that fails the run has a message. Change its outcome, or remove it.'),
  FIELD_IGNORED: warning<{ field: string }>(
    ({ field }) => `"${field}" means something only on a step that does work, and is ignored. Remove it.`,
  ),
  OUTPUT_NAME_INVALID: error<{ name: string }>(
    ({ name }) => `"${name}" is not a valid name for a result field. Use letters, digits, _ and -.`,
  ),
  'OUTPUT_NAME_INVALID.duplicate': error<{ name: string }>(
    ({ name }) => `The result already has a field "${name}". Rename this one.`,
  ),
  OUTPUT_CHOICES: error<{ name: string; type: string }>(
    ({ name, type }) => `The field "${name}" is a ${type}, and only a string or a list has choices. Remove them.`,
  ),
  RULES_MIXED: warning(
    'Only some branches have a rule, so the agent decides. Give each a rule to have Runsheet decide.',
  ),
  'RULES_MIXED.ifElse': warning(
    'The second branch is taken whenever the first is not, so its rule decides nothing. Put the rule on the first.',
  ),
  ITEMS_EMPTY: error('There is no list. Choose a variable that contains one, or describe the items.'),
  ITEMS_NOT_A_LIST: error<{ raw: string; type: string }>(
    ({ raw, type }) => `${raw} is a ${type}, not a list. Change that field's type, or describe the items in words.`,
  ),
  BODY_UNWIRED: error('"Each item" leads nowhere. Connect it to the first step to repeat.'),
  'BODY_UNWIRED.back': error(
    'No step of the body leads back here. Connect its last step to this one, and let no wire enter the body from outside.',
  ),
  'BODY_UNWIRED.shared': error(
    '"Each item" leads to a step that a run can also reach without an item. Remove the other wire into it.',
  ),
  BODY_NOT_PARALLEL: error(
    'Items run in parallel only where the body is one sub-agent or one sub-flow. Move its steps into a sub-flow, or run them one at a time.',
  ),
  ITEM_OUTSIDE_BODY: error<{ raw: string }>(
    ({ raw }) => `${raw} has a value only in the body of that for-each. Move this step into the body.`,
  ),
  'ITEM_OUTSIDE_BODY.atEnd': error<{ raw: string }>(
    ({ raw }) => `${raw} has no value when the workflow ends. Use the result of the for-each instead.`,
  ),
  QUESTION_EMPTY: error('The question is empty. Write what to ask.'),
  OPTION_COUNT: error('A question needs at least two options. Add one, or let the agent suggest them.'),
  OPTION_EMPTY: error('An option has no label. Name it or remove it.'),
  OPTIONS_OVER_FOUR: warning(
    "Claude Code's question dialog shows at most four options, so this one is asked as plain text. Split it to get the dialog.",
  ),
  'BRANCH_COUNT.ifElse': error('An if/else has exactly two branches. Use a switch for more.'),
  'BRANCH_COUNT.switch': error('A switch needs at least two branches. Add one.'),
  DEFAULT_BRANCH_COUNT: error('Several branches are the default. Keep one.'),
  'CONDITION_EMPTY.onlyIf': error('The condition is empty. Say when the step runs, or have it always run.'),
  CONDITION_EMPTY: error<{ label: string }>(
    ({ label }) => `The branch "${label}" has no condition. Say when it is taken.`,
  ),
};
