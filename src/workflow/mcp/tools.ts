import { isRecord, listOf, patched, percentDecoded, recordOf } from '../values.ts';
import type { McpAction, ToolParameter, ToolSnapshot } from './action.ts';

export { callableName } from './callable-name.ts';

/** A tool is assumed to write unless it declares that it is read-only. */
export const isReadOnly = (tool: Pick<ToolSnapshot, 'annotations'>): boolean => tool.annotations?.readOnlyHint === true;

export function readOnlyFirst(tools: ToolSnapshot[]): ToolSnapshot[] {
  return tools.toSorted((a, b) => Number(isReadOnly(b)) - Number(isReadOnly(a)));
}

/** The tools that an action may call. */
export function toolsOf(action: McpAction): ToolSnapshot[] {
  if (action.mode === 'fullNaturalLanguage') return action.fullNaturalLanguageConfig?.availableTools ?? [];
  const { toolName: name, toolDescription: description, inputSchema, annotations } = action;
  return name ? [{ name, description, inputSchema, annotations }] : [];
}

/** Points an action at a tool, and stores that tool as the author sees it now. */
export function withTool<Action extends McpAction>(action: Action, tool: ToolSnapshot): Action {
  return patched<McpAction>(action, {
    toolName: tool.name,
    toolDescription: tool.description ?? '',
    parameters: parametersOf(tool.inputSchema ?? {}),
    inputSchema: tool.inputSchema,
    annotations: tool.annotations,
    staleTools: undefined,
  }) as Action;
}

/** Converts the top level of an input schema into the format's flat list of parameters. */
export function parametersOf(inputSchema: Record<string, unknown>): ToolParameter[] {
  const required = new Set(listOf(inputSchema.required));
  return Object.entries(recordOf(inputSchema.properties)).map(([name, schema]) => {
    const types = new Set(typesOf(schema, inputSchema, new Set()));
    const parameter: ToolParameter = { name, type: [...types].join(' | ') || 'any', required: required.has(name) };
    if (isRecord(schema) && typeof schema.description === 'string') parameter.description = schema.description;
    return parameter;
  });
}

/** Formats the parameters like `path: string, depth?: number`. */
export function parameterSignature(inputSchema: Record<string, unknown> = {}): string {
  return parametersOf(inputSchema)
    .map(({ name, type, required }) => `${name}${required ? '' : '?'}: ${type}`)
    .join(', ');
}

/** The JSON types that a schema names, also through unions and references. `seen` stops a reference cycle. */
function typesOf(schema: unknown, root: Record<string, unknown>, seen: Set<unknown>): string[] {
  if (!isRecord(schema) || seen.has(schema)) return [];
  seen.add(schema);
  if (schema.type) return [schema.type].flat().map(String);
  const alternatives = [schema.anyOf, schema.oneOf, schema.allOf].flatMap(listOf);
  if (typeof schema.$ref === 'string') alternatives.push(localReference(schema.$ref, root));
  return alternatives.flatMap((alternative) => typesOf(alternative, root, seen));
}

/** In a JSON Pointer, `~1` stands for `/` and `~0` for `~`. */
export const unescapePointerKey = (key: string): string => key.replaceAll('~1', '/').replaceAll('~0', '~');

/** Resolves a `$ref` within `root`. A reference to another document is never fetched. */
export function localReference(reference: string, root: unknown): unknown {
  if (reference !== '#' && !reference.startsWith('#/')) return undefined;
  let target = root;
  const [_hash, ...escapedKeys] = reference.split('/');
  for (const escaped of escapedKeys) {
    // A reference is a URI, so any character may be percent-encoded.
    const key = unescapePointerKey(percentDecoded(escaped));
    if (Array.isArray(target)) target = target[Number(key)];
    else if (isRecord(target)) target = target[key];
    else return undefined;
  }
  return target;
}

const JSON_TYPES = new Set(['string', 'number', 'integer', 'boolean', 'array', 'object', 'null']);

/** Whether a parameter's type, such as `number | null`, allows a JSON type. An unknown type allows all. */
export function allowsType(declared: string, type: string): boolean {
  return declared.split(' | ').some((allowed) => {
    if (!JSON_TYPES.has(allowed)) return true;
    return allowed === type || (allowed === 'number' && type === 'integer');
  });
}

/** The schema of an action's arguments. An older file has only the flat list, so one is made from that. */
export function inputSchemaOf({
  inputSchema,
  parameters,
}: Pick<McpAction, 'inputSchema' | 'parameters'>): Record<string, unknown> {
  if (inputSchema) return inputSchema;
  return parameters ? { type: 'object', ...membersOf(parameters) } : { type: 'object' };
}

/** The `properties` and `required` of the schema of an object that has these parameters. */
function membersOf(parameters: Record<string, unknown>[]): Record<string, unknown> {
  const required = parameters.filter((parameter) => parameter.required).map(({ name }) => name);
  return {
    properties: Object.fromEntries(parameters.map((parameter) => [parameter.name, schemaOf(parameter)])),
    ...(required.length > 0 && { required }),
  };
}

/** Turns one parameter of an older file's flat list into a JSON Schema. */
function schemaOf(parameter: Record<string, unknown>): object {
  const { type, description, validation, items, properties } = parameter;
  const types = String(type).split(' | ');
  const schema: Record<string, unknown> = {};
  // A type that JSON Schema lacks, such as `any`, is left out, so that the schema allows every type.
  if (types.every((name) => JSON_TYPES.has(name))) schema.type = types.length > 1 ? types : type;
  if (typeof description === 'string') schema.description = description;
  if (parameter.default !== undefined) schema.default = parameter.default;
  const itemFields = isRecord(items) ? { items: schemaOf(items) } : {};
  const members = Object.entries(recordOf(properties)).flatMap(([name, member]) =>
    isRecord(member) ? [{ ...member, name }] : [],
  );
  const memberFields = members.length > 0 ? membersOf(members) : {};
  // The entries of `validation` are taken as JSON Schema keywords.
  return { ...schema, ...recordOf(validation), ...itemFields, ...memberFields };
}

/** Stores the tools from which the agent chooses in full natural-language mode. */
export function withAvailableTools(action: McpAction, availableTools: ToolSnapshot[]): McpAction {
  const config = { taskDescription: '', ...action.fullNaturalLanguageConfig, availableTools };
  return patched(action, { fullNaturalLanguageConfig: config, staleTools: undefined });
}
