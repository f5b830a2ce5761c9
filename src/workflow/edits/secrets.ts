// The edits that a problem with a secret offers.
import { fingerprintOf } from '../../secrets/find.ts';
import { type JsonPath, replaceSecrets } from '../../secrets/json.ts';
import type { Workflow } from '../document.ts';
import { nameClaimer } from '../names.ts';
import { type Problem, paramsOf } from '../problem.ts';
import { referenceAfter } from './command-env.ts';
import { addInput } from './flow.ts';

export function markNotSecret(workflow: Workflow, value: string): Workflow {
  const notSecrets = new Set(workflow.notSecrets).add(fingerprintOf(value));
  return { ...workflow, notSecrets: [...notSecrets].sort() };
}

/** A shell or an agent can read an environment variable. A value that Runsheet passes on as it is needs an input. */
export type SecretReplacement = 'environment' | 'input' | 'nothing';

const NEVER_FILLED_IN = /^(?:inputs|inputSchema|parameters|availableTools|conversationHistory|originalValues|default)$/;
const LABELS = /^(?:id|name|label|toolDescription)$/;

/** Says what can replace a secret at this path. `nothing` means that the secret can only be deleted. */
export function replacementAt(path: JsonPath): SecretReplacement {
  // A step that calls a workflow keeps the values that it passes at `data.inputs.NAME`.
  const isInputOfCall = path.at(-3) === 'data' && path.at(-2) === 'inputs';
  const isPassedOn = isInputOfCall || path.includes('parameterValues') || path.includes('env');
  // Runsheet passes these values on as they are. No shell or agent would expand `$NAME` in them.
  if (isPassedOn) return 'input';
  const isNeverFilledIn = path.some((key) => NEVER_FILLED_IN.test(String(key)));
  const isLabel = LABELS.test(String(path.at(-1)));
  return isNeverFilledIn || isLabel ? 'nothing' : 'environment';
}

/** Replaces the secret that a problem is about, in the text that has the problem. */
export function replaceSecret(workflow: Workflow, problem: Problem): Workflow {
  const secret = paramsOf(problem, 'SECRET_FOUND');
  if (!secret) return workflow;
  const { path, variable } = secret;
  switch (replacementAt(path)) {
    case 'nothing':
      return replaceSecrets(workflow, [secret], () => '');
    case 'environment':
      // A shell reads a command, so there the reference must fit the quotes that the text before it has opened.
      return replaceSecrets(workflow, [secret], (_value, _path, textBefore) =>
        path.at(-1) === 'command' ? referenceAfter(textBefore, variable) : `$${variable}`,
      );
    case 'input': {
      const claim = nameClaimer(workflow.inputs?.map((input) => input.name));
      const name = claim(variable.toLowerCase());
      const replaced = replaceSecrets(workflow, [secret], () => `{{inputs.${name}}}`);
      return replaced === workflow ? workflow : addInput(replaced, name);
    }
  }
}
