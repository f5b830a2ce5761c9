import { Type } from '@sinclair/typebox';
import type { Launches } from '../../operations/launches.ts';
import { withBody, withQuery, workflow } from '../route.ts';

const file = Type.String();

const answer = Type.Union([
  Type.Object({ type: Type.Literal('allow') }),
  Type.Object({ type: Type.Literal('deny'), message: Type.Optional(Type.String()) }),
  Type.Object({ type: Type.Literal('answers'), answers: Type.Array(Type.Array(Type.String())) }),
]);

/** These run the workflow as the editor has it, which may not be saved yet. */
export function launchRoutes(launches: Launches) {
  return {
    'POST launches/check': withBody({ workflow, file }, (request) => launches.check(request)),
    'POST launches/check-resume': withBody({ workflow, run: Type.String() }, ({ workflow, run }) => ({
      refusal: launches.resumeRefusal(workflow, run),
    })),
    /** With `resume`, this retries or resumes that run. */
    'POST launches/start': withBody(
      { workflow, file, inputs: Type.Record(Type.String(), Type.String()), resume: Type.Optional(Type.String()) },
      (request) => launches.start(request),
    ),
    /** `id` and `after` are the launch and the last entry number that the editor already has. Both may be empty. */
    'GET launches': withQuery(['file', 'id', 'after'], ({ file, id, after }) => ({
      launch: launches.read(file, id, Number(after) || 0),
    })),
    'POST launches/answer': withBody({ file, promptId: Type.String(), answer }, ({ file, promptId, answer }) => {
      launches.answer(file, promptId, answer);
      return {};
    }),
    'POST launches/reply': withBody({ file, text: Type.String({ minLength: 1 }) }, ({ file, text }) => {
      launches.reply(file, text);
      return {};
    }),
    'POST launches/stop': withBody({ file }, async ({ file }) => {
      await launches.stop(file);
      return {};
    }),
  };
}
