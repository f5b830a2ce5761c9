import { type Static, Type } from '@sinclair/typebox';
import { McpActionSchema } from './mcp/action.ts';
import { Choice, OptionalText, OptionalTextList } from './schema-parts.ts';

export const HOOK_EVENTS = [
  'workflowStart',
  'workflowEnd',
  'beforeStep',
  'afterStep',
  'beforeTool',
  'afterTool',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export const DEFAULT_HOOK_TIMEOUT_SECONDS = 30;

export const McpHookSchema = Type.Object({
  id: Type.String(),
  name: Type.String(),
  enabled: Type.Boolean(),
  /** `nodeId` is a step or group of the main flow; `tool` is a pattern. */
  when: Type.Object({ event: Choice(HOOK_EVENTS), nodeId: OptionalText, tool: OptionalText }),
  action: McpActionSchema,
  required: Type.Boolean(),
  reason: OptionalText,
  timeoutSeconds: Type.Optional(Type.Number({ exclusiveMinimum: 0 })),
  origin: Type.Optional(Type.Object({ plugin: Type.String(), hook: Type.String(), policy: OptionalText })),
  tools: OptionalTextList,
  inputs: Type.Optional(
    Type.Unsafe<string[] | Record<string, unknown>>({ anyOf: [{ type: 'array' }, { type: 'object' }] }),
  ),
  outputs: OptionalTextList,
  failureMode: OptionalText,
  /** Text for the agent. It is never evaluated. */
  failureCriteria: OptionalText,
});

export const RequiredCheckSchema = Type.Object({
  plugin: Type.String(),
  hook: Type.String(),
  phase: Type.String(),
  reason: Type.String(),
});

export type McpHook = Static<typeof McpHookSchema>;
export type RequiredCheck = Static<typeof RequiredCheckSchema>;

export const isStepEvent = (event: HookEvent): boolean => event === 'beforeStep' || event === 'afterStep';
export const isToolEvent = (event: HookEvent): boolean => event === 'beforeTool' || event === 'afterTool';

/** What a hook on this event may use, besides `inputs.*` and `steps.*`. `tool.input` also covers its fields. */
export function contextVariables(event: HookEvent): string[] {
  return [
    'workflow.name',
    ...(isStepEvent(event) ? ['step.name'] : []),
    ...(isToolEvent(event) ? ['tool.name', 'tool.input'] : []),
    ...(event === 'afterTool' ? ['tool.output'] : []),
    'git.branch',
    'git.user',
    'timestamp',
  ];
}
