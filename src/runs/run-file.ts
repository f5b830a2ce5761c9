// The format of a run's file. The build compiles it into a validator.
import { type Static, Type } from '@sinclair/typebox';
import { ProgressSchema } from '../engine/progress.ts';
import { RunRecordSchema } from '../engine/record.ts';

const { queues: Queues, ...progressFields } = ProgressSchema.properties;
const Runner = Type.Optional(Type.Object({ pid: Type.Number(), host: Type.String() }));

export const RunFileSchema = Type.Object({
  record: RunRecordSchema,
  progress: Type.Object({
    graph: Type.String(),
    /** The process that works on the run, whichever agent that is. `store.ts` reads it as `runner`. */
    claude: Runner,
    /** `store.ts` reads these as `queues`. */
    lanes: Queues,
    ...progressFields,
  }),
  stepNames: Type.Optional(Type.Record(Type.String(), Type.String())),
  gates: Type.Optional(Type.Record(Type.String(), Type.String())),
  valueFiles: Type.Optional(Type.Record(Type.String(), Type.String({ pattern: String.raw`^\w+\.json$` }))),
  valueNames: Type.Optional(Type.Array(Type.String())),
  isMoved: Type.Optional(Type.Boolean()),
  launch: Type.Optional(Type.String()),
  isSessionOver: Type.Optional(Type.Boolean()),
});

export type RunFile = Static<typeof RunFileSchema>;
