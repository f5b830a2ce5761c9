// A fixed text that a call gives may show that it is a secret only where the called workflow uses it.
import { isDistinctive } from '../../secrets/find.ts';
import type { JsonPath, PlacedSecret } from '../../secrets/json.ts';
import type { Workflow } from '../document.ts';
import { isWorkflowCall } from '../node.ts';
import { secretsIn } from '../secrets.ts';
import { wholeVariable } from '../variables.ts';
import type { CalledWorkflows } from './called.ts';
import { expandCalls } from './expand.ts';

/** The texts that the workflow's calls give to inputs and that could be secrets, each with its path in the workflow. */
function fixedInputsOf({ nodes }: Workflow): { text: string; path: JsonPath }[] {
  const inputs = nodes.flatMap((node, index) => {
    const texts = isWorkflowCall(node) ? Object.entries(node.data.inputs ?? {}) : [];
    return texts.map(([name, text]) => ({ text, path: ['nodes', index, 'data', 'inputs', name] }));
  });
  return inputs.filter(({ text }) => isDistinctive(text) && !wholeVariable(text));
}

/** The secrets in the inputs of a workflow's calls, judged where the called workflows use them. */
export function secretsPassedToCalls(workflow: Workflow, called: CalledWorkflows): PlacedSecret[] {
  const inputs = fixedInputsOf(workflow);
  if (inputs.length === 0) return [];
  const expanded = expandCalls(workflow, called);
  const secretsByValue = new Map(secretsIn(expanded).map((secret) => [secret.value, secret]));
  // The inputs are searched for each value, so one that could occur there by chance is left out.
  const secrets = [...secretsByValue.values()].filter(({ value }) => isDistinctive(value));
  return inputs.flatMap(({ text, path }) =>
    secrets.filter(({ value }) => text.includes(value)).map((secret) => ({ ...secret, path })),
  );
}
