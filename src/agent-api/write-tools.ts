import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { defaultTargetOf, EXPORT_TARGETS } from '../export/targets.ts';
import type { McpHub } from '../mcp/hub.ts';
import { assertTrusted, compileExport, writeExport } from '../operations/export.ts';
import { lostTrust, untrustedAdditions } from '../operations/lost-trust.ts';
import { createFromTemplateWithNotes } from '../operations/templates.ts';
import { validateInProject } from '../operations/validate.ts';
import { createNamedWorkflow } from '../operations/workflows.ts';
import { withCalledSteps } from '../project/workflows/called.ts';
import { listTemplates } from '../storage/templates.ts';
import { UserError } from '../workflow/errors.ts';
import { unlessEmpty } from '../workflow/values.ts';
import { applyEdits } from './apply-edits.ts';
import { EditSchema } from './edit-schema.ts';
import { trustedTools } from './server-tools.ts';
import { FileArgument, openForChange, openListed, RevisionArgument, saveChange } from './stored.ts';
import { problemsView, reply, writeHints } from './views.ts';

const MAX_EDITS = 200;

export function registerWriteTools(server: McpServer, root: string, hub: McpHub): void {
  registerCreateWorkflow(server, root);
  registerEditWorkflow(server, root, hub);
  registerExportWorkflow(server, root);
}

function registerCreateWorkflow(server: McpServer, root: string): void {
  const templates = listTemplates();
  server.registerTool(
    'create_workflow',
    {
      description:
        'Creates a workflow from a template, as a copy of another, or with only a step "start" that leads to a step "end". Report any sideEffects to the user.',
      inputSchema: {
        name: z.string().trim().min(1).describe('Also the command that runs it, such as review-branch'),
        description: z.string().optional(),
        copyOf: FileArgument.optional(),
        template: z
          .enum(templates.map(({ id }) => id))
          .optional()
          .describe(templates.map(({ id, title }) => `${id}: ${title}`).join('; ')),
      },
      annotations: writeHints({ destructiveHint: false, idempotentHint: false }),
    },
    async ({ name, description, copyOf, template }) => {
      if (template !== undefined) {
        if (copyOf !== undefined) throw new UserError('invalid', 'Give either template or copyOf, not both.');
        const { file, revision, workflow, notes } = await createFromTemplateWithNotes(root, template, {
          name,
          description,
        });
        const sideEffects = unlessEmpty(notes);
        return reply({ file, revision, ...problemsView(workflow, validateInProject(root, workflow)), sideEffects });
      }
      const original = copyOf === undefined ? undefined : openListed(root, copyOf);
      const { file, revision, workflow } = await createNamedWorkflow(root, { name, description }, original);
      return reply({ file, revision, ...problemsView(workflow, validateInProject(root, workflow)) });
    },
  );
}

function registerEditWorkflow(server: McpServer, root: string, hub: McpHub): void {
  server.registerTool(
    'edit_workflow',
    {
      description:
        'Applies edits in order, all or none. An open editor shows them at once. Returns the new revision, the problems left to fix, and any sideEffects: report those to the user.',
      inputSchema: { file: FileArgument, revision: RevisionArgument, edits: z.array(EditSchema).min(1).max(MAX_EDITS) },
      annotations: writeHints({ destructiveHint: true, idempotentHint: true }),
    },
    async ({ file, revision, edits }) => {
      const stored = openForChange(root, file, revision);
      const { workflow, sideEffects } = await applyEdits(stored.workflow, edits, (name) => trustedTools(hub, name));
      const before = withCalledSteps(root, stored.workflow);
      const after = withCalledSteps(root, workflow);
      sideEffects.push(...lostTrust(root, stored.file, before, after));
      sideEffects.push(...untrustedAdditions(root, stored.file, before, after));
      const saved = await saveChange(root, stored, workflow);
      return reply({ ...saved, sideEffects: unlessEmpty(sideEffects) });
    },
  );
}

function registerExportWorkflow(server: McpServer, root: string): void {
  server.registerTool(
    'export_workflow',
    {
      description:
        'Writes a workflow into the project as markdown for an agent. It replaces only files that it wrote and nobody has edited.',
      inputSchema: {
        file: FileArgument,
        target: z
          .enum(EXPORT_TARGETS)
          .optional()
          .describe('Default: the form that it was opened from, or else claude-skill'),
      },
      annotations: writeHints({ destructiveHint: true, idempotentHint: true }),
    },
    async ({ file: wanted, target }) => {
      const { file, workflow } = openListed(root, wanted);
      const compiled = await compileExport(root, { workflow, file, target: target ?? defaultTargetOf(workflow) });
      assertTrusted(compiled);
      const { name, changes, problems } = await writeExport(root, compiled);
      const files = changes.map(({ path, action }) => ({ path, action }));
      return reply({ name, files, ...problemsView(workflow, [...problems, ...compiled.readiness.problems]) });
    },
  );
}
