import { UserError } from '../workflow/errors.ts';
import { localReference } from '../workflow/mcp/tools.ts';
import { isRecord } from '../workflow/values.ts';
import { fillVariables, type Variable, wholeVariable } from '../workflow/variables.ts';
import type { HookOutcome } from './events.ts';
import { type Environment, type PlannedRun, stepOf } from './run.ts';
import type { Queue } from './state.ts';

export type Lookup = (variable: Variable) => unknown;

/** Text that holds a JSON object or list, as that. Anything else stays as it is. */
export function parsed(value: unknown): unknown {
  try {
    return typeof value === 'string' && /^\s*[[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

const member = (parent: unknown, key: string): unknown =>
  typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined;

const fieldOf = (value: unknown, keys: string[]): unknown =>
  keys.reduce((parent, key) => member(parsed(parent), key), value);

/** What a hook's variables may use besides the run. `outcome` is that of its own call. */
interface Firing {
  queue?: Queue;
  nodeId?: string;
  outcome?: HookOutcome;
}

/** The variables of a run as it stands. One with no value is an error, and is empty only if it is marked as optional. */
export function lookupIn(run: PlannedRun & { environment: Environment }, firing: Firing = {}): Lookup {
  const { plan, values, environment } = run;
  const { queue, nodeId = '', outcome } = firing;

  function find({ scope, name, field, path }: Variable): unknown {
    if (scope === 'inputs') return values[path] ?? plan.inputs.find((input) => input.name === name)?.default;
    if (scope === 'steps') {
      const [first = '', ...deeper] = field?.split('.') ?? [];
      const own = values[`steps.${name}.${first}`];
      if (values[path] !== undefined || field === undefined) return values[path];
      return own === undefined ? fieldOf(values[`steps.${name}`], [first, ...deeper]) : fieldOf(own, deeper);
    }
    if (scope === 'files') {
      const file = member(plan.files, name);
      return file && environment.root ? `${environment.root}/${file}` : file;
    }
    if (path === 'workflow.name') return plan.workflow.name;
    if (path === 'step.name') return stepOf(plan, nodeId)?.name ?? plan.groups[nodeId];
    if (path === 'timestamp') return environment.now;
    if (path === 'git.user') return environment.git('user');
    if (path === 'git.branch') return environment.git('branch');
    if (path === 'tool.name') return queue?.tool;
    if (path === 'result') return outcome?.result;
    const [head, ...keys] = path.split('.');
    if (head === 'result') return fieldOf(outcome?.data, keys) ?? fieldOf(outcome?.result, keys);
    return head === 'tool' && queue ? keys.reduce(member, values[queue.id]) : undefined;
  }

  function remedyFor({ scope, name, path }: Variable): string {
    if (scope === 'inputs') return 'Give that input when you start the workflow, or give it a default.';
    if (scope === 'files') return 'Attach that file, and export again.';
    if (scope === 'steps' && (values[`steps.${name}`] ?? values[`steps.${name}.item`]) !== undefined) {
      return 'That result has no such field.';
    }
    if (scope === 'steps')
      return `That step has not run on this path, or gave no result. ${queue ? 'Move the hook after it' : 'Use it later'}, or write {{${path}?}}.`;
    if (name === 'git.branch') return 'Run the workflow in a git repository, with git on the PATH.';
    if (name === 'git.user') return 'Set one with git config user.name.';
    if (/^result\b/.test(name)) return "The tool's result has no such field.";
    if (!queue?.tool) return 'Runsheet knows no such variable here.';
    return `This call to ${queue.tool} has no such field. Narrow the hook's tool pattern.`;
  }

  return (variable) => {
    const value = find(variable);
    if (value !== undefined) return value;
    if (variable.optional) return '';
    throw new UserError('failed', `${variable.raw} has no value. ${remedyFor(variable)}`);
  };
}

export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export const filledIn = (text: string, lookup: Lookup): string =>
  fillVariables(text, (variable) => asText(lookup(variable)));

/** A variable that is the whole text keeps its type. */
export function valueOfText(text: string, lookup: Lookup): unknown {
  const whole = wholeVariable(text.trim());
  return whole ? lookup(whole) : filledIn(text, lookup);
}

type Schema = Record<string, unknown>;

/** A schema and every alternative or reference in it. */
function shapesOf(schemas: unknown[], root: Schema): Schema[] {
  const shapes = new Set(schemas.filter(isRecord));
  for (const { anyOf, oneOf, allOf, $ref } of shapes) {
    const referred = typeof $ref === 'string' ? localReference($ref, root) : undefined;
    for (const shape of [anyOf, oneOf, allOf, referred].flat().filter(isRecord)) shapes.add(shape);
  }
  return [...shapes];
}

/** A value keeps its type. But the agent reports only text, and a parameter that takes only text gets any value as that. */
function fitted(value: unknown, shapes: Schema[]): unknown {
  const types = shapes.flatMap(({ type }) => type ?? []).filter((type) => type !== 'null');
  if (types.length === 0 || value === null) return value;
  if (types.every((type) => type === 'string')) return asText(value);
  if (typeof value !== 'string' || types.includes('string')) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** Fills in variables once: one that stands in a value is data, and stays as it is. */
export function resolveArguments(args: Schema, lookup: Lookup, root: Schema = {}): Schema {
  function fillMembers(members: Schema, shapes: Schema[]): Schema {
    const schemasOf = (key: string): unknown[] =>
      shapes.map(({ properties, additionalProperties }) => member(properties, key) ?? additionalProperties);
    return Object.fromEntries(Object.entries(members).map(([key, item]) => [key, fill(item, schemasOf(key))]));
  }

  function fill(value: unknown, schemas: unknown[]): unknown {
    const shapes = shapesOf(schemas, root);
    const whole = wholeVariable(value);
    if (whole) return fitted(lookup(whole), shapes);
    if (typeof value === 'string') return filledIn(value, lookup);
    if (!Array.isArray(value)) return isRecord(value) ? fillMembers(value, shapes) : value;
    const schemasAt = (index: number): unknown[] =>
      shapes.map(({ prefixItems, items }) => member(prefixItems, `${index}`) ?? member(items, `${index}`) ?? items);
    return value.map((item, index) => fill(item, schemasAt(index)));
  }

  return fillMembers(args, shapesOf([root], root));
}
