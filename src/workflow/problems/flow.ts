// The workflow's settings, and the shape of its flows.
import { error, warning } from './definition.ts';

export const FLOW_PROBLEMS = {
  FILE_UNREADABLE: error<{ cause: string }>(({ cause }) => cause),
  WORKFLOW_NAME_EMPTY: error('The workflow has no name. Give it one in its settings.'),
  INPUT_NAME_INVALID: error<{ name: string }>(
    ({ name }) => `"${name}" is not a valid input name. Use letters, digits, _ and -.`,
  ),
  INPUT_NAME_DUPLICATE: error<{ name: string }>(({ name }) => `Two inputs are named "${name}". Rename one.`),
  ATTACHMENT_NAME_INVALID: error<{ name: string }>(
    ({ name }) => `"${name}" is not a valid name for an attached file. Use letters, digits, _ and -.`,
  ),
  'ATTACHMENT_NAME_INVALID.duplicate': error<{ name: string }>(
    ({ name }) => `Two attached files are named "${name}". Rename one.`,
  ),
  ATTACHMENT_PATH_INVALID: error<{ name: string; path: string }>(
    ({ name, path }) =>
      `The attached file "${name}" cannot have the path ${JSON.stringify(path)}. Give one from the project's root, without "..".`,
  ),
  'ATTACHMENT_PATH_INVALID.empty': error<{ name: string }>(
    ({ name }) => `The attached file "${name}" has no path. Give one from the project's root.`,
  ),
  'ATTACHMENT_PATH_INVALID.taken': error<{ name: string; path: string }>(
    ({ name, path }) =>
      `The attached file "${name}" would replace ${path}, which is also in the export. Give it another path with "as".`,
  ),
  ATTACHMENT_UNREADABLE: error<{ name: string; cause: string }>(
    ({ name, cause }) => `The attached file "${name}" cannot be read. ${cause}`,
  ),
  NODE_ID_DUPLICATE: error<{ id: string }>(
    ({ id }) => `Two steps have the id "${id}". Run runsheet migrate to repair it.`,
  ),
  NODE_NAME_INVALID: error('The name may contain only letters, digits, _ and -. Rename the step.'),
  NODE_NAME_DUPLICATE: error<{ name: string }>(
    ({ name }) =>
      `Another step is also named "${name}". Rename one, then check which step each {{steps.${name}}} should mean.`,
  ),
  SUB_FLOW_UNUSED: warning('No step runs it, so it is neither checked nor exported. Open it to delete it.'),
  START_MISSING: error('There is no start. Add a Start step.'),
  START_DUPLICATE: error('A flow has one start. Delete this one.'),
  END_UNREACHABLE: warning('No path leads to an end. Connect the last step to an End step.'),
  UNREACHABLE: warning('No path from the start leads here, so it is not exported. Connect it.'),
  DEAD_END: warning('Nothing follows, so the path stops here. Connect it to a step or an end.'),
  BRANCH_UNWIRED: warning<{ label: string }>(
    ({ label }) => `"${label}" leads nowhere, so the path stops there. Connect it.`,
  ),
  LOOP_UNBOUNDED: warning<{ head: string }>(
    ({ head }) => `The loop back to "${head}" has no limit, so it could run forever. Give its wire a limit.`,
  ),
  LOOP_NO_WAY_OUT: warning<{ head: string }>(
    ({ head }) =>
      `The loop back to "${head}" has no way out, so no run that enters it can complete. Add a branch that leaves it.`,
  ),
  WIRE_NEVER_TAKEN: warning(
    'A wire is for when a loop reaches its limit, but no wire from the same port has a limit. Give the loop one.',
  ),
  WIRE_DANGLING: warning<{ id: string }>(
    ({ id }) =>
      `A wire names the step "${id}", which does not exist, and is ignored. Restore the step or remove the wire.`,
  ),
  WIRE_TARGET_MISSING: error<{ id: string }>(
    ({ id }) =>
      `Its wire leads to the step "${id}", which does not exist, so a run would stop here. Connect it to another step.`,
  ),
  WIRE_PORT_UNKNOWN: warning<{ port: string }>(
    ({ port }) =>
      `A wire leaves by the port "${port}", which does not exist, and is ignored. Reconnect or remove the wire.`,
  ),
  WIRE_TARGET_INVALID: warning('It takes no incoming wire, so the one that ends here is ignored. Remove the wire.'),
};
