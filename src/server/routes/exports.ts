import { Type } from '@sinclair/typebox';
import { commandName } from '../../export/file-names.ts';
import { ALL_TARGETS } from '../../export/targets.ts';
import { compileContext, saveContext } from '../../operations/context.ts';
import { isExportOutdated, reviewExport } from '../../operations/export.ts';
import { hiddenExportProblems } from '../../operations/library.ts';
import { findHandEdits, type PullRequest, recordPulledEdits } from '../../operations/pull.ts';
import { readinessOf } from '../../operations/readiness.ts';
import { findProjectSecrets } from '../../operations/secrets.ts';
import { agentSetups, setUpAgent } from '../../operations/setup.ts';
import { trustShownHooks } from '../../operations/trust.ts';
import { readAttachments } from '../../project/attachments.ts';
import { listProjectFiles } from '../../project/list-files.ts';
import { resolveInside } from '../../project/paths.ts';
import { untrustedHooks } from '../../project/trust.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { McpHook } from '../../workflow/hooks.ts';
import { type ServerContext, withBody, workflow } from '../route.ts';
import { COMMAND } from './commands.ts';

const file = Type.String();
const target = Type.Union(ALL_TARGETS.map((name) => Type.Literal(name)));
const plugin = Type.Optional(Type.Object({ name: Type.String(), folder: Type.String() }));

/** The two fields of a workflow that hold MCP hooks and shell hooks. */
const HOOKS = {
  mcpHooks: Type.Optional(
    Type.Array(
      Type.Unsafe<McpHook>(Type.Object({ id: Type.String(), when: Type.Object({}), action: Type.Object({}) })),
    ),
  ),
  slashCommandOptions: Type.Optional(
    Type.Unsafe<NonNullable<Workflow['slashCommandOptions']>>(Type.Object({ hooks: Type.Optional(Type.Object({})) })),
  ),
};
/** Default: all of them. */
const only = Type.Optional(
  Type.Object({ shell: Type.Optional(Type.Boolean()), mcpHookIds: Type.Optional(Type.Array(Type.String())) }),
);

const EXPORT = { workflow, file, target, plugin };

/** What an export needs in order to run. */
const READINESS = {
  ...HOOKS,
  target,
  file,
  serverIds: Type.Array(Type.String()),
  tracked: Type.Boolean(),
  commands: Type.Optional(Type.Array(Type.Object({ ...COMMAND, id: Type.String(), title: Type.String() }))),
  /** The calls of direct steps, each in the form of an MCP hook. */
  directSteps: HOOKS.mcpHooks,
  bangCommands: Type.Optional(Type.Array(Type.Object(COMMAND))),
  /** The workflow's name. With it, the reply also warns if another skill or command would run in place of the export. */
  name: Type.Optional(Type.String()),
};

const choices = Type.Object({
  sides: Type.Record(Type.String(), Type.Union([Type.Literal('ours'), Type.Literal('theirs')])),
  moves: Type.Record(Type.String(), Type.Union([Type.Literal('step'), Type.Literal('instructions')])),
});

function toPullRequest(root: string, body: PullRequest & { plugin?: { folder: string } }): PullRequest {
  const { workflow, file, target, plugin } = body;
  return { workflow, file, target, out: plugin && resolveInside(root, plugin.folder.trim()) };
}

/** These take the workflow as the editor has it, which may not be saved yet. */
export const exportRoutes = ({ root }: ServerContext) => ({
  /** Send the reply's `fingerprint` back as `reviewed` to write exactly those changes, conflicts included. */
  'POST exports': withBody({ ...EXPORT, reviewed: Type.Optional(Type.String()) }, (request) =>
    reviewExport(root, request),
  ),
  'POST exports/edits': withBody(EXPORT, async (request) => ({
    edits: await findHandEdits(root, toPullRequest(root, request)),
  })),
  /** Records a pull after the workflow is saved. It takes the request that found the edits, and their `fingerprint`. */
  'POST exports/settle': withBody({ ...EXPORT, reviewed: Type.String(), choices }, async (request) => {
    await recordPulledEdits(root, toPullRequest(root, request), request.reviewed, request.choices);
    return {};
  }),
  'POST exports/outdated': withBody({ workflow, file }, async (request) => ({
    isOutdated: await isExportOutdated(root, request),
  })),
  /** What the preview cannot work out in the browser. */
  'POST exports/readiness': withBody(READINESS, ({ target, file, name, ...needs }) => {
    const readiness = readinessOf(root, needs, target, file);
    if (name !== undefined) readiness.problems.push(...hiddenExportProblems(root, commandName(name), target));
    return readiness;
  }),
  /** The files that can be attached. */
  'GET files': () => listProjectFiles(root),
  /** The attached files, for the preview and its downloads. Each has its bytes as base64, or the `cause` of a failed read. */
  'POST exports/attachments': withBody(
    { attachments: Type.Array(Type.Object({ name: Type.String(), path: Type.String() })) },
    ({ attachments }) =>
      Object.entries(readAttachments(root, attachments)).map(([name, file]) => {
        if ('cause' in file) return { name, ...file };
        return { name, ...file, bytes: Buffer.from(file.bytes ?? []).toString('base64') };
      }),
  ),
  /** The reply repeats only values that are in the workflow or its attached files. */
  'POST secrets/find': withBody({ workflow }, ({ workflow }) => findProjectSecrets(root, workflow)),
  /**
   * Writes the MCP section of CONTEXT.md. No files are named, so it covers all of the project's workflows. The reply is
   * a conflict if the section was edited by hand, unless `force` is set.
   */
  'POST exports/context': withBody({ workflow, file, force: Type.Optional(Type.Boolean()) }, ({ force, ...unsaved }) =>
    saveContext(root, compileContext(root, [], unsaved), force),
  ),
  'GET setup': () => agentSetups(root),
  'POST setup': withBody({ id: Type.String() }, ({ id }) => setUpAgent(root, id)),
  /** `check` and `grant` both return the hooks that are not trusted. */
  'POST trust/hooks/check': withBody(HOOKS, (hooks) => untrustedHooks(root, hooks)),
  'POST trust/hooks/grant': withBody({ ...HOOKS, only }, ({ only, ...hooks }) => trustShownHooks(root, hooks, only)),
});
