import { error, warning } from './definition.ts';

export const CALL_PROBLEMS = {
  CALL_EMPTY: error('No workflow is chosen. Pick the one to run.'),
  CALL_MISSING: error<{ name: string }>(
    ({ name }) => `There is no workflow .runsheet/workflows/${name}.json. Restore it, or choose another.`,
  ),
  CALL_INVALID: error<{ name: string; cause: string }>(
    ({ name, cause }) => `The workflow "${name}" has an error. Fix it there. ${cause}`,
  ),
  'CALL_INVALID.unreadable': error<{ name: string; cause: string }>(
    ({ name, cause }) => `The workflow "${name}" cannot be read. ${cause}`,
  ),
  CALL_HAS_SECRET: error<{ name: string; value: string }>(
    ({ name }) =>
      `The workflow "${name}", or a file attached to it, holds a secret. Open it, and remove the secret there.`,
  ),
  CALL_CIRCLE: error<{ names: string[] }>(
    ({ names }) => `The workflows call each other in a circle: ${names.join(' → ')}. Remove one of these calls.`,
  ),
  CALL_TOO_LARGE: error<{ limit: number }>(
    ({ limit }) =>
      `With the workflows that it calls, this one has more than ${limit.toLocaleString('en')} nodes. Call fewer or smaller ones.`,
  ),
  'CALL_TOO_LARGE.deep': error<{ limit: number }>(
    ({ limit }) => `The calls are nested more than ${limit} deep. Draw some of the called steps in place.`,
  ),
  CALL_IN_SUB_FLOW: error('A sub-flow cannot run another workflow. Move this step to the main flow.'),
  CALL_INPUT_MISSING: error<{ name: string; input: string }>(
    ({ name, input }) => `The workflow "${name}" needs the input "${input}". Give it a value.`,
  ),
  CALL_INPUT_UNKNOWN: error<{ name: string; input: string; meant?: string }>(
    ({ name, input, meant }) =>
      `The workflow "${name}" has no input "${input}". ${meant ? `Did you mean "${meant}"?` : 'Remove it.'}`,
  ),
  CALL_SETTINGS_IGNORED: warning<{ name: string; settings: string[] }>(
    ({ name, settings }) =>
      `These settings of "${name}" do not apply when it is called: ${settings.join(', ')}. Set them in this workflow if you need them.`,
  ),
  'FIELD_IGNORED.call': warning('Its result fields are the results of the workflow that it runs. Remove "outputs".'),
};
