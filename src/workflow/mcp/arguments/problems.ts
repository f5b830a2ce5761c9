import { closestName } from '../../names.ts';
import { type Finding, finding } from '../../problem.ts';
import type { McpAction } from '../action.ts';
import { inputSchemaOf } from '../tools.ts';
import { type CheckArguments, summarize } from './fields.ts';
import { argumentsSchema, propertiesOf, type Schema } from './shapes.ts';
import { ownValue, placeName } from './values.ts';

const MAX_KEYS_COMPARED = 20;

/** Checks a detailed action's values against its stored schema. */
export function* checkValues(action: McpAction | undefined, checkArguments: CheckArguments): Iterable<Finding> {
  if (action?.mode !== 'detailed') return;
  const root = inputSchemaOf(action);
  const values = action.parameterValues ?? {};
  yield* checkMisspelledKeys(root, values);
  for (const issue of checkArguments(root, values)) {
    const { path, cause, message = '' } = issue;
    const name = placeName(path);
    // A broken variable has a check of its own.
    if (cause === 'variable') continue;
    // Null is accepted in an older file, which has no full schema and names one type even where the tool allows null
    // too.
    if (!action.inputSchema && ownValue(values, name) === null) continue;
    const isMissingParameter = cause === 'unfilled' && path.length === 1 && ownValue(values, name) === undefined;
    if (isMissingParameter) yield finding('MCP_PARAM_REQUIRED', { name });
    else if (cause === 'type') yield finding('MCP_PARAM_TYPE', { name, fault: message });
    else yield finding('MCP_PARAM_INVALID', { fault: summarize([issue]) ?? '' });
  }
}

/**
 * Reports each unknown key that looks like a misspelling of a parameter that is not set. The schema may allow such a
 * key, and the server would then ignore it without an error.
 */
function* checkMisspelledKeys(root: Schema, values: Schema): Iterable<Finding> {
  const declared = propertiesOf(argumentsSchema(root));
  const unset = Object.keys(declared).filter((name) => !Object.hasOwn(values, name));
  const unknown = Object.keys(values).filter((key) => !Object.hasOwn(declared, key));
  // Each key is compared with every unset parameter, so the number of keys is limited.
  for (const key of unknown.slice(0, MAX_KEYS_COMPARED)) {
    const meant = closestName(key, unset);
    if (meant) yield finding('MCP_PARAM_UNKNOWN', { name: key, meant });
  }
}
