import { UserError } from '../workflow/errors.ts';
import { localReference } from '../workflow/mcp/tools.ts';
import { isRecord } from '../workflow/values.ts';
import { replaceVariables, type Variable, wholeVariable } from '../workflow/variables.ts';
import type { RunMcpHook } from './plan.ts';
import { type Draft, stepOf } from './run.ts';
import type { HookTask, Queue } from './state.ts';

export type Lookup = (variable: Variable) => unknown;

/** A run keeps only the values that its hooks use. */
export const usesVariable = (hooks: RunMcpHook[], path: string): boolean =>
  hooks.some(({ call }) => JSON.stringify(call).includes(path));

const member = (parent: unknown, key: string): unknown =>
  typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined;

function remedyFor({ scope, name }: Variable, tool: string | undefined): string {
  if (scope === 'inputs') return 'Give that input when you start the workflow, or give it a default.';
  if (scope === 'steps') return 'That step has not run on this path. Move the hook after it.';
  if (name === 'git.branch') return 'Run the workflow in a git repository, with git on the PATH.';
  if (name === 'git.user') return 'Set one with git config user.name.';
  return `This call to ${tool} has no such field. Narrow the hook's tool pattern.`;
}

/** The variables of one firing. One with no value is an error, never an empty string. */
export function lookupFor({ plan, values, environment }: Draft, queue: Queue, { nodeId = '' }: HookTask): Lookup {
  function find({ scope, name, path }: Variable): unknown {
    if (scope !== 'free') {
      const fallback = scope === 'inputs' ? plan.inputs.find((input) => input.name === name)?.default : undefined;
      return values[path] ?? fallback;
    }
    if (path === 'workflow.name') return plan.workflow.name;
    if (path === 'step.name') return stepOf(plan, nodeId)?.name ?? plan.groups[nodeId];
    if (path === 'timestamp') return environment.now;
    if (path === 'git.user') return environment.git('user');
    if (path === 'git.branch') return environment.git('branch');
    if (path === 'tool.name') return queue.tool;
    return path.split('.').reduce(member, { tool: values[queue.id] });
  }

  return (variable) => {
    const value = find(variable);
    if (value !== undefined) return value;
    throw new UserError('failed', `${variable.raw} has no value. ${remedyFor(variable, queue.tool)}`);
  };
}

export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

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
    if (typeof value === 'string') return replaceVariables(value, (variable) => asText(lookup(variable)));
    if (!Array.isArray(value)) return isRecord(value) ? fillMembers(value, shapes) : value;
    const schemasAt = (index: number): unknown[] =>
      shapes.map(({ prefixItems, items }) => member(prefixItems, `${index}`) ?? member(items, `${index}`) ?? items);
    return value.map((item, index) => fill(item, schemasAt(index)));
  }

  return fillMembers(args, shapesOf([root], root));
}
