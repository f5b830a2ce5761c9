import { Type } from '@sinclair/typebox';
import { Hono } from 'hono';
import { contextSection } from '../../export/context.ts';
import { unknownServerWarnings } from '../../export/servers.ts';
import { EXPORT_TARGETS, TARGETS } from '../../export/targets.ts';
import { shareableEntry } from '../../mcp/describe.ts';
import { discoverServers, serversUnknownTo } from '../../mcp/discover.ts';
import { untrustedHooks } from '../../mcp/trust.ts';
import { type ContextOutcome, projectWorkflows, writeContext } from '../../project/context.ts';
import { type ExportPlan, exportToProject } from '../../project/export.ts';
import { digestOfText } from '../../project/export-records.ts';
import { trackingWarnings } from '../../runs/readiness.ts';
import type { McpHook } from '../../workflow/hooks.ts';
import type { Problem } from '../../workflow/problem.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { readBody } from '../body.ts';
import type { Routes } from '../context.ts';

export interface ExportReview extends ExportPlan {
  /** Send it back as `reviewed` to write exactly these changes, conflicts included. */
  fingerprint: string;
  /** The project now holds the export. */
  written: boolean;
}

/** What the preview cannot work out in the browser. */
export interface ExportSetting {
  trustShellHooks: boolean;
  problems: Problem[];
}

export interface ContextReply extends ContextOutcome {
  /** Why a workflow could not be read, for each that could not. */
  skipped: string[];
}

const target = Type.Union(EXPORT_TARGETS.map((name) => Type.Literal(name)));
/** The workflow as the editor has it, which may be ahead of its file. */
const openDocument = { workflow: Type.Unknown(), file: Type.String() };
const ExportBody = Type.Object({ ...openDocument, target, reviewed: Type.Optional(Type.String()) });
const SettingBody = Type.Object({
  target,
  serverIds: Type.Array(Type.String()),
  hooks: Type.Optional(Type.Record(Type.String(), Type.Unknown())),
  /** The enabled hooks, if the workflow is tracked. */
  mcpHooks: Type.Optional(Type.Array(Type.Object({ when: Type.Object({}), action: Type.Object({}) }))),
});

export const routes: Routes = ({ root }) =>
  new Hono()
    .post('/', async (c) => {
      const { workflow, file, target, reviewed } = await readBody(c, ExportBody);
      assertWorkflow(workflow);
      const request = { workflow, source: file, target, trustShellHooks: !untrustedHooks(root, workflow).shell };
      let [fingerprint, written] = ['', false];
      const plan = await exportToProject(root, request, ({ changes }) => {
        fingerprint = digestOfText(JSON.stringify(changes));
        written = fingerprint === reviewed || changes.every(({ action }) => action === 'keep');
        return written ? 'force' : 'skip';
      });
      return c.json<ExportReview>({ ...plan, fingerprint, written });
    })
    .post('/setting', async (c) => {
      const { target, serverIds, hooks, mcpHooks } = await readBody(c, SettingBody);
      const tracked = TARGETS[target].claudeCode && (mcpHooks as McpHook[] | undefined);
      return c.json<ExportSetting>({
        trustShellHooks: hooks !== undefined && !untrustedHooks(root, { slashCommandOptions: { hooks } }).shell,
        problems: [
          ...unknownServerWarnings(target, serversUnknownTo(target, root, serverIds)),
          ...(tracked ? trackingWarnings(root, { mcpHooks: tracked }) : []),
        ],
      });
    })
    .post('/context', async (c) => {
      const { workflow, file } = await readBody(c, Type.Object(openDocument));
      assertWorkflow(workflow);
      const { workflows, skipped } = projectWorkflows(root, { file, workflow });
      const entries = new Map(discoverServers(root).servers.map((server) => [server.name, shareableEntry(server)]));
      return c.json<ContextReply>({ ...(await writeContext(root, contextSection(workflows, entries))), skipped });
    });
