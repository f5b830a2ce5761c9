import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { createFromTemplate } from '../../src/operations/templates.ts';
import { testFile } from '../../src/operations/test.ts';
import { inject } from '../../src/policy/inject.ts';
import { loadRules } from '../../src/project/policy-rules.ts';
import { asNew } from '../../src/storage/names.ts';
import { findTemplate, listTemplates } from '../../src/storage/templates.ts';
import { overlaps, rectOf } from '../../src/workflow/geometry.ts';
import { placed } from '../../src/workflow/layout.ts';
import { toolsOf, withTool } from '../../src/workflow/mcp/tools.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { createSandbox, REPO } from '../support/sandbox.ts';

const templates = listTemplates();

function sandbox() {
  const project = createSandbox();
  onTestFinished(project.remove);
  return project;
}

it('has distinct ids', () => {
  expect(new Set(templates.map(({ id }) => id)).size).toBe(templates.length);
});

describe.each(templates)('$id', (template) => {
  const workflow = asNew(template.workflow);

  it('needs no repair and has no problem', () => {
    expect(readWorkflow(JSON.stringify(workflow))).toMatchObject({ repairs: [], migrated: false });
    expect(validateWorkflow(workflow, template.called)).toEqual([]);
    expect(workflow).not.toHaveProperty('template');
  });

  it('leaves room between its cards', () => {
    const drawn = placed(workflow);
    const cards = drawn.nodes.filter(({ type }) => type !== 'group');
    const crowded = cards.filter((a) => cards.some((b) => a !== b && overlaps(rectOf(drawn, a), rectOf(drawn, b), 24)));
    expect(crowded.map(({ name }) => name)).toEqual([]);
  });

  it('brings scenarios that pass and cover it', async () => {
    const { root } = sandbox();
    const { file } = await createFromTemplate(root, template.id);
    const { scenarios, coverage } = testFile(root, file);
    expect(scenarios.filter(({ passed }) => !passed)).toEqual([]);
    expect(coverage.missed).toEqual([]);
  });

  it('exports', async () => {
    const project = sandbox();
    const { file } = await createFromTemplate(project.root, template.id);
    expect(await project.run(['export', file])).toMatchObject({ code: 0 });
    expect(project.exists(`.claude/skills/${workflow.name}/SKILL.md`)).toBe(true);
  });
});

it.each(['feature', 'bug-fix', 'migration'])('%s has the phases for every default check, on every path', (id) => {
  const { review, workflow } = inject(findTemplate(id).workflow, 'a page and its migration', loadRules(sandbox().root));
  expect(review).toMatchObject({ questions: [], problems: [] });
  expect(workflow.mcpHooks.filter(({ required }) => required)).toHaveLength(5);
  expect(validateWorkflow(workflow)).toEqual([]);
});

const brought = templates.flatMap(({ servers = {}, workflow }) =>
  Object.entries(servers).map(([name, entry]) => ({ name, entry, workflow })),
);

it.each(brought)('stores the tools of $name as the pinned release has them', async ({ name, entry, workflow }) => {
  const [, pinned, ...args] = entry.args;
  const [, packageName, version] = /^(.+)@(.+)$/.exec(pinned);
  const folder = join(REPO, 'node_modules', packageName);
  expect(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version).toBe(version);

  const project = sandbox();
  const installed = { command: process.execPath, args: [join(folder, 'dist/index.js'), ...args] };
  project.write('.mcp.json', { mcpServers: { [name]: installed } });
  await project.run(['trust', name]);
  const tools = JSON.parse((await project.run(['tools', name, '--json'])).stdout);

  const actions = workflow.nodes.map(({ data }) => data).filter(({ serverId }) => serverId === name);
  expect(actions).not.toEqual([]);
  for (const action of actions) {
    if (action.mode === 'fullNaturalLanguage') expect(toolsOf(action)).toEqual(tools);
    else
      expect(action).toEqual(
        withTool(
          action,
          tools.find((tool) => tool.name === action.toolName),
        ),
      );
  }
});
