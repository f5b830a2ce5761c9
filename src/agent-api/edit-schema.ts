import { z } from 'zod';
import { HOOK_EVENTS } from '../workflow/hooks.ts';
import { KIND_NAMES } from '../workflow/kinds/index.ts';
import { FIELD_TYPES } from '../workflow/results.ts';
import { type SingleRule, SingleRuleSchema } from '../workflow/rules.ts';
import { FlowArgument } from './stored.ts';

const step = z.string().describe("A step's name");
const flow = FlowArgument;
const port = z.string().optional().describe("A branch's or option's label. Needed where a step has several");
const data = z.record(z.string(), z.unknown()).optional().describe('Fields from describe_step_kinds; null removes one');
const phase = z.string().optional().describe('Such as "execute" or "validate"; "" for none');

const onFailure = z.boolean().optional().describe('Adds the port "Failed"');
const outputs = z
  .array(
    z.strictObject({
      name: z.string(),
      type: z.enum(FIELD_TYPES),
      description: z.string().optional(),
      choices: z.array(z.string()).optional(),
      path: z.array(z.string()).optional().describe("Keys into an MCP tool's result"),
      itemFields: z.array(z.strictObject({ name: z.string(), type: z.enum(FIELD_TYPES) })).optional(),
    }),
  )
  .optional()
  .describe("The fields of the step's result. Replaces all");

const Attachment = z.strictObject({
  name: z.string(),
  path: z.string().describe("From the project's root"),
  as: z.string().optional().describe('Its path beside the skill. Default: the same'),
});

const strictRule = { ...SingleRuleSchema, additionalProperties: false } as z.core.JSONSchema.JSONSchema;
const singleRule = (z.fromJSONSchema(strictRule) as z.ZodType<SingleRule>)
  .describe('Its value is a variable, such as {{result.count}}')
  .meta({ id: 'comparison' });
const ruleList = z.array(singleRule).min(1);
const rule = z.union([singleRule, z.strictObject({ all: ruleList }), z.strictObject({ any: ruleList })]);

const onlyIf = z
  .union([z.strictObject({ rule }), z.strictObject({ condition: z.string() })])
  .nullable()
  .optional()
  .describe(
    "Otherwise the step is skipped, and its result is empty; null for always. Any rule, also of a branch, may be such a list, and may test {{steps.NAME.outcome}} (succeeded, failed or skipped), a multiSelect question's list .chosen, and a forEach's lists .failedItems and .succeededItems",
  )
  .meta({ id: 'onlyIf' });

const Input = z.strictObject({
  name: z.string(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  required: z.boolean().optional(),
});

export const EditSchema = z.discriminatedUnion('op', [
  z
    .strictObject({
      op: z.literal('add'),
      kind: z.enum(KIND_NAMES).exclude(['group']),
      name: z.string().describe('Unique in its flow: letters, digits, _ and -'),
      data,
      phase,
      outputs,
      onFailure,
      onlyIf,
      after: step.optional(),
      port,
      before: step.optional(),
      flow,
    })
    .describe('With after or before, the step is wired in between, through its first port. Otherwise it has no wires'),
  z.strictObject({
    op: z.literal('change'),
    step,
    name: z.string().optional().describe('A new name; references follow'),
    kind: z
      .enum(KIND_NAMES)
      .optional()
      .describe('A new kind. The step keeps its text, name and wires; data is set after'),
    data,
    phase,
    outputs,
    onFailure,
    onlyIf,
    disabled: z.boolean().optional(),
    flow,
  }),
  z.strictObject({
    op: z.literal('connect'),
    from: step,
    port,
    to: step,
    maxIterations: z.number().int().min(1).optional().describe('The limit of a wire that loops back'),
    whenExhausted: z.boolean().optional().describe('Taken when the loop from this port has reached its limit'),
    flow,
  }),
  z.strictObject({ op: z.literal('disconnect'), from: step, port, to: step, flow }),
  z.strictObject({ op: z.literal('remove'), step, flow }).describe('What led to the step then leads to what followed'),
  z.strictObject({ op: z.literal('join'), step, flow }).describe('Joins a prompt with the prompt that follows it'),
  z
    .strictObject({
      op: z.literal('split'),
      step,
      at: z.string().min(1).describe('The words that begin the second step'),
      flow,
    })
    .describe('Divides a prompt into two steps'),
  z.strictObject({ op: z.literal('remove_flow'), flow: z.string() }).describe('Deletes a sub-flow that no step runs'),
  z.strictObject({ op: z.literal('group'), name: z.string(), steps: z.array(step).min(1), phase, flow }),
  z
    .strictObject({ op: z.literal('tidy'), flow })
    .describe('Lays out the whole flow again. It moves what the user has placed'),
  z
    .strictObject({
      op: z.literal('rename'),
      variable: z.string().describe('inputs.NAME, results.NAME, files.NAME or steps.NAME.FIELD'),
      name: z.string().describe('Its new last part'),
      flow,
    })
    .describe('References follow'),
  z
    .strictObject({
      op: z.literal('add_hook'),
      name: z.string().trim().min(1).describe('Unique among the hooks'),
      when: z.strictObject({
        event: z.enum(HOOK_EVENTS),
        step: step.optional().describe('For beforeStep and afterStep: a step or group of the main flow'),
        tool: z.string().optional().describe('For beforeTool and afterTool: a pattern, such as Edit|Write'),
      }),
      action: z.record(z.string(), z.unknown()).describe('server, and one of: tool + arguments; tool + intent; task'),
      required: z.boolean().optional().describe('The run cannot continue until it passes'),
      reason: z.string().optional(),
      timeoutSeconds: z.number().positive().optional(),
    })
    .describe('Adds an MCP call at a moment of the run. It is not called until the user trusts it'),
  z
    .strictObject({ op: z.literal('expect'), hook: z.string().describe("A hook's name"), rule: rule.nullable() })
    .describe("What a detailed hook's result must satisfy; null for anything"),
  z.strictObject({
    op: z.literal('settings'),
    instructions: z.string().optional().describe('Text that applies to every step and agent'),
    attachments: z.array(Attachment).optional().describe('Replaces all files that ship with the export'),
    description: z.string().optional(),
    inputs: z.array(Input).optional().describe('Replaces all inputs'),
    results: z.record(z.string(), z.string()).optional().describe('Replaces all that a calling workflow gets'),
    model: z.string().optional(),
    argumentHint: z.string().optional(),
    tracking: z.boolean().optional(),
    autoLayout: z.boolean().optional().describe('True drops all positions, and lets the editor place the cards'),
    ownLayout: z.boolean().optional().describe("Exports an opened skill in Runsheet's layout instead of its author's"),
  }),
]);

export type Edit = z.infer<typeof EditSchema>;
export type EditOf<Op extends Edit['op']> = Extract<Edit, { op: Op }>;
