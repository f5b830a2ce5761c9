import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { McpHookSchema, RequiredCheckSchema } from './hooks.ts';
import { NodeSchema, type WorkflowNode } from './node.ts';
import { OpenedSchema } from './opened.ts';
import { JsonObject, OptionalFlag, OptionalText, OptionalTextList, TextRecord } from './schema-parts.ts';

export const SCHEMA_VERSION = '1.5.0';

const Connection = Type.Object({
  id: Type.String(),
  from: Type.String(),
  to: Type.String(),
  /** `output`, `failure`, `each`, `done`, or the id of an option or a branch. */
  fromPort: Type.String(),
  toPort: Type.String(),
  condition: OptionalText,
  /** On a wire that loops back: how many times it may be followed. */
  maxIterations: Type.Optional(Type.Integer({ minimum: 1 })),
  /** Taken instead of a limited wire from the same port, once that wire's limit is reached. */
  whenExhausted: OptionalFlag,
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

/** A file that ships with the export. */
const Attachment = Type.Object({
  name: Type.String(),
  /** From the project's root. */
  path: Type.String(),
  /** Its path beside the exported skill. Default: the same as `path`. */
  as: OptionalText,
  /** The text reaches it through `CLAUDE_PLUGIN_ROOT`, so `as` starts at a plugin's root. */
  inPluginRoot: OptionalFlag,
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
  /** Further frontmatter keys, exported as they are. */
  frontmatter: Type.Optional(JsonObject),
  /** Claude Code fills in `$1` and its own `CLAUDE_` variables in prompts and instructions, as in a hand-written skill. */
  keepSubstitutions: OptionalFlag,
});

/** Every object allows unknown fields, and they are kept. */
export const WorkflowSchema = Type.Object(
  {
    schemaVersion: Type.Literal(SCHEMA_VERSION),
    id: Type.String(),
    name: Type.String(),
    description: OptionalText,
    /** The author's own version number. */
    version: Type.String(),
    inputs: Type.Optional(Type.Array(Input)),
    /** What a workflow that calls this one gets, by field. The values may contain variables. */
    results: Type.Optional(TextRecord),
    /** They apply to every step, and to each agent that the workflow defines. */
    instructions: OptionalText,
    attachments: Type.Optional(Type.Array(Attachment)),
    /** Free variables of an older file that would now read as something else: a file, or text after a `$`. */
    freeVariables: OptionalTextList,
    slashCommandOptions: Type.Optional(SlashCommandOptions),
    /** Set on a workflow that was opened from a skill or command. */
    opened: Type.Optional(OpenedSchema),
    /** Report steps to Runsheet even when there are no hooks. */
    tracking: OptionalFlag,
    /** Nodes have no `position`, and groups no size. The editor lays each flow out. */
    autoLayout: OptionalFlag,
    ...flowFields,
    subAgentFlows: Type.Optional(Type.Array(SubFlow)),
    mcpHooks: Type.Optional(Type.Array(McpHookSchema)),
    requiredChecks: Type.Optional(Type.Array(RequiredCheckSchema)),
    /** The project-relative path of the original that this is a copy of. Runsheet never writes the original. */
    copiedFrom: OptionalText,
    /** The fingerprints of values that look like secrets, but that the author has marked as not secret. */
    notSecrets: OptionalTextList,
    createdAt: OptionalText,
    /** Saving does not update it, because it would conflict in every merge. */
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
export type Attachment = Static<typeof Attachment>;
export type Flow = Pick<Workflow, 'nodes' | 'connections'>;

/** A sub-flow's id; `undefined` is the main flow. */
export type FlowId = string | undefined;

/** Keys stay in the order in which they were read or added, so a small edit is a small diff. */
export function serializeWorkflow(workflow: Workflow): string {
  return `${JSON.stringify(workflow, null, 2)}\n`;
}

/** An empty default counts as none. */
export const defaultOf = (input: WorkflowInput): unknown => (input.default === '' ? undefined : input.default);
