import { Type } from '@sinclair/typebox';
import { Hono } from 'hono';
import { contextSection } from '../../export/context.ts';
import type { Needs } from '../../export/servers.ts';
import { EXPORT_TARGETS } from '../../export/targets.ts';
import { shareableEntries } from '../../mcp/describe.ts';
import { shortDigest } from '../../project/digest.ts';
import { type ContextOutcome, projectWorkflows, writeContext } from '../../project/exports/context.ts';
import { type ExportPlan, exportToProject } from '../../project/exports/write.ts';
import { untrustedHooks } from '../../project/trust.ts';
import { readinessOf } from '../../runs/readiness.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { readBody } from '../body.ts';
import type { Routes } from '../context.ts';
import { HooksBody } from './trust.ts';

export interface ExportReview extends ExportPlan {
  /** Send it back as `reviewed` to write exactly these changes, conflicts included. */
  fingerprint: string;
  /** The project now holds the export. */
  written: boolean;
}

/** What the preview cannot work out in the browser. */
export type { Readiness } from '../../runs/readiness.ts';

export interface ContextReply extends ContextOutcome {
  /** Why a workflow could not be read, for each that could not. */
  skipped: string[];
}

const target = Type.Union(EXPORT_TARGETS.map((name) => Type.Literal(name)));
/** The workflow as the editor has it, which may be ahead of its file. */
const openDocument = { workflow: Type.Unknown(), file: Type.String() };
const ExportBody = Type.Object({ ...openDocument, target, reviewed: Type.Optional(Type.String()) });
const NeedsBody = Type.Object({
  ...HooksBody.properties,
  target,
  file: Type.String(),
  serverIds: Type.Array(Type.String()),
  tracked: Type.Boolean(),
});

export const routes: Routes = ({ root }) =>
  new Hono()
    .post('/', async (c) => {
      const { workflow, file, target, reviewed } = await readBody(c, ExportBody);
      assertWorkflow(workflow);
      const request = { workflow, source: file, target, trustShellHooks: !untrustedHooks(root, workflow).shell };
      let [fingerprint, written] = ['', false];
      const plan = await exportToProject(root, request, ({ changes }) => {
        fingerprint = shortDigest(JSON.stringify(changes));
        written = fingerprint === reviewed || changes.every(({ action }) => action === 'keep');
        return written ? 'force' : 'skip';
      });
      return c.json<ExportReview>({ ...plan, fingerprint, written });
    })
    .post('/readiness', async (c) => {
      const { target, file, ...needs } = await readBody(c, NeedsBody);
      return c.json(readinessOf(root, needs as Needs, target, file));
    })
    .post('/context', async (c) => {
      const { workflow, file } = await readBody(c, Type.Object(openDocument));
      assertWorkflow(workflow);
      const { workflows, skipped } = projectWorkflows(root, { file, workflow });
      const section = contextSection(workflows, shareableEntries(root));
      return c.json<ContextReply>({ ...(await writeContext(root, section)), skipped });
    });
