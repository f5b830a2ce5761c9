import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { directSteps } from './direct.ts';
import { isDisabled } from './flows.ts';
import { intentOf, type McpAction, McpActionSchema, mapActionText } from './mcp/action.ts';
import { commandOf, isStart, isSuccessEnd, type WorkflowNode } from './node.ts';
import { mapRuleText, RuleSchema } from './rules.ts';
import { Choice, OptionalText, OptionalTextList } from './schema-parts.ts';
import { type MapText, textsVisitedBy } from './values.ts';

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
  /** A detailed hook passes only if this rule is true. `{{result}}` and its fields are what the tool returned. */
  expect: Type.Optional(RuleSchema),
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
  /** The hooks that it must follow, each as `PLUGIN/HOOK`. */
  after: OptionalTextList,
});

export type McpHook = Static<typeof McpHookSchema>;
export type RequiredCheck = Static<typeof RequiredCheckSchema>;

export const isStepEvent = (event: HookEvent): boolean => event === 'beforeStep' || event === 'afterStep';
export const isToolEvent = (event: HookEvent): boolean => event === 'beforeTool' || event === 'afterTool';

/** What a hook on this event may use, besides `inputs.*` and `steps.*`. `tool.input` also covers its fields. */
export function contextVariables(event: HookEvent): string[] {
  const names = ['workflow.name'];
  if (isStepEvent(event)) names.push('step.name');
  if (isToolEvent(event)) names.push('tool.name', 'tool.input');
  if (event === 'afterTool') names.push('tool.output');
  return [...names, 'git.branch', 'git.user', 'timestamp'];
}

/** Whether the hook gives a value to the free variable `path`. Only a hook with an `expect` rule has `result`. */
export function hookProvides({ when, expect }: McpHook, path: string): boolean {
  if (isResult(path)) return expect !== undefined;
  // A field such as `tool.input.command` has a value wherever `tool.input` has one.
  const withoutInputField = path.replace(/^tool\.input\..+/, 'tool.input');
  return contextVariables(when.event).includes(withoutInputField);
}

export const isResult = (path: string): boolean => path === 'result' || path.startsWith('result.');

export const EVENT_TITLES: Record<HookEvent, string> = {
  workflowStart: 'When the workflow starts',
  workflowEnd: 'When the workflow ends',
  beforeStep: 'Before a step',
  afterStep: 'After a step',
  beforeTool: 'Before a tool call',
  afterTool: 'After a tool call',
};

/** `subject` is the title of the step, or the name or pattern of the tool. */
export function triggerInWords(event: HookEvent, subject = ''): string {
  if (isStepEvent(event)) return `${event === 'beforeStep' ? 'Before' : 'After'} ${subject}`;
  if (isToolEvent(event)) return `${event === 'beforeTool' ? 'Before' : 'After'} a call to ${subject}`;
  return EVENT_TITLES[event];
}

export const enabledHooks = ({ mcpHooks = [] }: { mcpHooks?: McpHook[] }): McpHook[] =>
  mcpHooks.filter(({ enabled }) => enabled);

/** Whether its Claude Code export reports to Runsheet. */
export const isTracked = (workflow: { tracking?: boolean; mcpHooks?: McpHook[]; nodes: WorkflowNode[] }): boolean =>
  Boolean(workflow.tracking) ||
  enabledHooks(workflow).length > 0 ||
  requiredCommands(workflow).length > 0 ||
  directSteps(workflow).length > 0;

/** The enabled steps of a flow whose command must pass. */
function requiredCommands(flow: { nodes: WorkflowNode[] }): WorkflowNode[] {
  return flow.nodes.filter((node) => commandOf(node)?.required && !isDisabled(flow, node));
}

/**
 * Runsheet makes a detailed hook's call itself. The agent makes any other hook's call, with its own permissions.
 */
export const isCalledByRunsheet = ({ action }: McpHook): boolean => action.mode === 'detailed';

/** What an action does, without the server's descriptions. Trust in a hook covers this and its trigger. */
export interface HookCall {
  server: string;
  tool?: string;
  arguments?: Record<string, unknown>;
  /** Present when the agent makes the call. */
  intent?: string;
}

export function callOf(action: McpAction): HookCall {
  const call = { server: action.serverId, tool: action.toolName || undefined };
  return action.mode === 'detailed'
    ? { ...call, arguments: action.parameterValues ?? {} }
    : { ...call, intent: intentOf(action) ?? '' };
}

/** Applies `change` to the texts that may contain variables. With `includeUnused`, also to those of other modes. */
export function mapHookText(hook: McpHook, change: MapText, { includeUnused = false } = {}): McpHook {
  const action = mapActionText(hook.action, change, includeUnused);
  const expect = hook.expect && mapRuleText(hook.expect, change);
  if (action === hook.action && expect === hook.expect) return hook;
  return expect ? { ...hook, action, expect } : { ...hook, action };
}

/** Every text of the hook that may contain variables. */
export const textsOfHook = (hook: McpHook): string[] => textsVisitedBy((visit) => mapHookText(hook, visit));

/** Removes the `mcp__SERVER__` prefix from Claude Code's name for a tool. */
export const withoutServer = (tool: string): string => tool.replace(/^mcp__.+?__/, '');

/**
 * Whether a hook is shown on a node. Workflow-end hooks are on the successful ends, and other hooks without a step
 * are on the start.
 */
export function isHookOn({ when }: McpHook, node: WorkflowNode): boolean {
  if (isStepEvent(when.event)) return when.nodeId === node.id;
  return when.event === 'workflowEnd' ? isSuccessEnd(node) : isStart(node);
}

export const hooksOn = (node: WorkflowNode, hooks: McpHook[] = []): McpHook[] =>
  hooks.filter((hook) => isHookOn(hook, node));
