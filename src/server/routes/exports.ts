import { Type } from '@sinclair/typebox';
import { contextSection } from '../../export/context.ts';
import { EXPORT_TARGETS } from '../../export/targets.ts';
import { shareableEntries } from '../../mcp/describe.ts';
import { shortDigest } from '../../project/digest.ts';
import { projectWorkflows, writeContext } from '../../project/exports/context.ts';
import { exportToProject } from '../../project/exports/write.ts';
import { trustHooks, untrustedHooks } from '../../project/trust.ts';
import { readinessOf } from '../../runs/readiness.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { McpHook } from '../../workflow/hooks.ts';
import { type ServerContext, withBody, workflow } from '../route.ts';

const file = Type.String();
const target = Type.Union(EXPORT_TARGETS.map((name) => Type.Literal(name)));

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

/** These take the workflow as the editor has it, which may be ahead of its file. */
export const exportRoutes = ({ root }: ServerContext) => ({
  /** Send the reply's `fingerprint` back as `reviewed` to write exactly those changes, conflicts included. */
  'POST exports': withBody(
    { workflow, file, target, reviewed: Type.Optional(Type.String()) },
    async ({ workflow, file, target, reviewed }) => {
      const request = { workflow, source: file, target, trustShellHooks: !untrustedHooks(root, workflow).shell };
      let [fingerprint, written] = ['', false];
      const plan = await exportToProject(root, request, ({ changes }) => {
        fingerprint = shortDigest(JSON.stringify(changes));
        written = fingerprint === reviewed || changes.every(({ action }) => action === 'keep');
        return written ? 'force' : 'skip';
      });
      return { ...plan, fingerprint, written };
    },
  ),
  /** What the preview cannot work out in the browser. */
  'POST exports/readiness': withBody(
    { ...HOOKS, target, file, serverIds: Type.Array(Type.String()), tracked: Type.Boolean() },
    ({ target, file, ...needs }) => readinessOf(root, needs, target, file),
  ),
  'POST exports/context': withBody({ workflow, file }, async ({ workflow, file }) => {
    const { workflows, skipped } = projectWorkflows(root, { file, workflow });
    const section = contextSection(workflows, shareableEntries(root));
    return { ...(await writeContext(root, section)), skipped };
  }),
  /** Both answer with what is not trusted. */
  'POST trust/hooks/check': withBody(HOOKS, (hooks) => untrustedHooks(root, hooks)),
  'POST trust/hooks/grant': withBody({ ...HOOKS, only }, ({ only, ...hooks }) => {
    trustHooks(root, hooks, only);
    return untrustedHooks(root, hooks);
  }),
});
