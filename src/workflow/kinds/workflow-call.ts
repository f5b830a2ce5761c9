import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import type { ResultField } from '../results.ts';
import { OptionalText, TextRecord } from '../schema-parts.ts';
import { isBlank, mapFields } from '../values.ts';
import { defineKind } from './kind.ts';

/** What `workflow/calls/` adds to a call, in a copy of its workflow that is only checked or planned. */
export interface ResolvedCall {
  /** The results of the called workflow. */
  fields: ResultField[];
  /** Set once the called steps are in place. These are the ids of those steps, and of the called workflow's hooks. */
  body?: string[];
  hookIds?: string[];
  /** The called workflow's instructions. */
  instructions?: string;
  /** What the call passes to the inputs whose names suggest a secret. */
  secretInputs?: Record<string, string>;
  /** Set only on the step at which the called steps end. */
  returns?: { callId: string; results: Record<string, string> };
}

const schema = Type.Object({
  label: OptionalText,
  /** The name of a file in `.runsheet/workflows/`, without `.json`. */
  workflow: Type.String(),
  /** The values may contain variables. */
  inputs: Type.Optional(TextRecord),
  resolved: Type.Optional(Type.Unsafe<ResolvedCall>({ not: {}, description: 'Reserved. A file never has it.' })),
});

export type WorkflowCall = Type.Static<typeof schema>;

export const workflowCall = defineKind(schema, {
  title: 'Run a workflow',
  summary: 'Runs another workflow as part of this one',
  role: 'step',
  doesWork: true,
  runsWorkflow: true,
  defaults: () => ({ workflow: '' }),
  subject: (data) => data.workflow,
  gist({ workflow, inputs = {} }) {
    const values = Object.entries(inputs).map(([name, text]) => `${name}: ${text}`);
    return [workflow, ...values].join(' · ');
  },
  permits: ({ workflow, inputs }) => ({ workflow, inputs }),
  mapText(data, change) {
    const withInputs = mapFields(data, ['inputs'], change);
    const resolved = data.resolved && mapFields(data.resolved, ['instructions', 'secretInputs', 'returns'], change);
    return resolved === data.resolved ? withInputs : { ...withInputs, resolved };
  },
  *check({ workflow }) {
    if (isBlank(workflow)) yield finding('CALL_EMPTY');
  },
});
