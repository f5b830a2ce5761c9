/** All that the editor knows of the server. It is derived from the routes, so the two cannot drift apart. */
import type { UserErrorKind } from '../workflow/errors.ts';
import type { allRoutes } from './app.ts';
import type { JsonLines } from './route.ts';

export type { AgentCall, HookExecution, RunRecord, RunStatus, RunSummary, StepReport } from '../engine/record.ts';
export type { Repair, ShellHook } from '../import/index.ts';
export type * from '../mcp/types.ts';
export type { WorkflowSummary } from '../project/workflows/list.ts';
export type { StoredWorkflow } from '../project/workflows/open.ts';
export type {
  LaunchCheck,
  LaunchEntry,
  LaunchProblem,
  LaunchPrompt,
  LaunchView,
  PromptAnswer,
  Question,
} from '../runs/launch/types.ts';
export type { RevisionSummary, StepSummary } from '../runs/summary.ts';
export type { RunUsage } from '../runs/usage.ts';
export type { FileVersion } from '../storage/workflows.ts';
export type { Topic } from './route.ts';

type Routes = ReturnType<typeof allRoutes>;

/** A method, and a path below `/api/`. */
export type RouteName = keyof Routes;

/** The function that answers a route. */
type Handler<Name extends RouteName> = Extract<
  Routes[Name] extends { answer: infer Given } ? Given : Routes[Name],
  (input: never) => unknown
>;

/** The query of a GET, or the body of a POST. */
export type Input<Name extends RouteName> = Parameters<Handler<Name>>[0];
export type Reply<Name extends RouteName> = Awaited<ReturnType<Handler<Name>>>;
export type Line<Name extends RouteName> = Reply<Name> extends JsonLines<infer Sent> ? Sent : never;

/** The body of every reply that is not a success. */
export interface ErrorReply {
  kind: UserErrorKind | 'refused' | 'internal';
  message: string;
}
