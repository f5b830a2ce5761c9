import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { McpHookSchema, RequiredCheckSchema } from './hooks.ts';
import { NodeSchema, type WorkflowNode } from './node.ts';
import { JsonObject, OptionalFlag, OptionalText } from './schema-parts.ts';

export const SCHEMA_VERSION = '1.3.0';

const Connection = Type.Object({
  id: Type.String(),
  from: Type.String(),
  to: Type.String(),
  /** `output`, or the id of an option or a branch. */
  fromPort: Type.String(),
  toPort: Type.String(),
  condition: OptionalText,
  /** On a wire that loops back: how many times it may be followed. */
  maxIterations: Type.Optional(Type.Integer({ minimum: 1 })),
});

const flowFields = {
  nodes: Type.Array(Type.Unsafe<WorkflowNode>({ $ref: '#/definitions/node' })),
  connections: Type.Array(Connection),
};

const SubFlow = Type.Object({ id: Type.String(), name: Type.String(), description: OptionalText, ...flowFields });

const Input = Type.Object({
  name: Type.String(),
  description: OptionalText,
  default: Type.Optional(Type.Unknown()),
  required: OptionalFlag,
});

const SlashCommandOptions = Type.Object({
  /** Here and in `context`, `default` means unset. */
  model: OptionalText,
  context: OptionalText,
  /** Comma-separated. */
  allowedTools: OptionalText,
  argumentHint: OptionalText,
  disableModelInvocation: OptionalFlag,
  /** Claude Code shell hooks. They are exported only once the user trusts them. */
  hooks: Type.Optional(JsonObject),
});

/** No object is closed: a field that we do not know stays where it is. */
export const WorkflowSchema = Type.Object(
  {
    schemaVersion: Type.Literal(SCHEMA_VERSION),
    id: Type.String(),
    name: Type.String(),
    description: OptionalText,
    /** The author's own number. */
    version: Type.String(),
    inputs: Type.Optional(Type.Array(Input)),
    slashCommandOptions: Type.Optional(SlashCommandOptions),
    /** Report steps to Runsheet even when there are no hooks. */
    tracking: OptionalFlag,
    ...flowFields,
    subAgentFlows: Type.Optional(Type.Array(SubFlow)),
    mcpHooks: Type.Optional(Type.Array(McpHookSchema)),
    requiredChecks: Type.Optional(Type.Array(RequiredCheckSchema)),
    createdAt: OptionalText,
    updatedAt: OptionalText,
  },
  {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Runsheet workflow',
    definitions: { node: NodeSchema },
  },
);

export type Workflow = Static<typeof WorkflowSchema>;
export type SubFlow = Static<typeof SubFlow>;
export type Connection = Static<typeof Connection>;
export type WorkflowInput = Static<typeof Input>;
export type Flow = Pick<Workflow, 'nodes' | 'connections'>;

/** A sub-flow's id; `undefined` is the main flow. */
export type FlowId = string | undefined;

/** Keys stay in the order in which they were read or added, so a small edit is a small diff. */
export function serializeWorkflow(workflow: Workflow): string {
  return `${JSON.stringify(workflow, null, 2)}\n`;
}

/** An empty default counts as none. */
export const defaultOf = (input: WorkflowInput): unknown => (input.default === '' ? undefined : input.default);
