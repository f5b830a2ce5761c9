import * as Type from '@sinclair/typebox';
import { actionFields, emptyAction, intentOf, MODE_EXCLUSION, mapActionText } from '../mcp/action.ts';
import { checkAction } from '../mcp/check.ts';
import { finding } from '../problem.ts';
import { OptionalFlag, OptionalText, ValidationStatus } from '../schema-parts.ts';
import { CARD, defineKind } from './kind.ts';

const schema = Type.Object(
  {
    label: OptionalText,
    ...actionFields,
    validationStatus: ValidationStatus,
    /** In detailed mode, Runsheet makes the call itself. */
    direct: OptionalFlag,
    /** For a direct call. */
    timeoutSeconds: Type.Optional(Type.Number({ exclusiveMinimum: 0 })),
    /** A real result that the author chose to keep. A rehearsal starts from it, and no export has it. */
    sample: Type.Optional(Type.Unknown()),
  },
  MODE_EXCLUSION,
);

export const mcp = defineKind(schema, {
  title: 'MCP tool',
  summary: 'Calls a tool on one of your MCP servers',
  role: 'step',
  doesWork: true,
  size: { width: CARD.width, height: CARD.head + CARD.gist + CARD.mcpDetails },
  defaults: () => ({ ...emptyAction(), validationStatus: 'missing' as const }),
  action: (data) => data,
  directCall: ({ direct, mode, timeoutSeconds }) => (direct && mode === 'detailed' ? { timeoutSeconds } : undefined),
  subject: (data) => data.toolName || data.serverId,
  gist: (data) => intentOf(data) || data.toolDescription,
  mapText: mapActionText,
  *check(data) {
    yield* checkAction(data);
    if (data.direct && data.mode !== 'detailed') yield finding('MCP_DIRECT_NOT_DETAILED');
  },
});
