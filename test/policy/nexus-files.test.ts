import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { readYaml } from '../../src/import/yaml.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { BROWSER_CHECKS, DATABASE_TASK, phased, placed, projectWith, UI_TASK } from './support.ts';

const folder = process.env.RUNSHEET_NEXUS;
const names = folder ? readdirSync(folder).filter((name) => name.endsWith('.yml')) : [];
const bytesOf = (name) => readFileSync(join(folder, name));
const manifests = names.filter((name) => name.endsWith('.plugin.yml'));
const withManifests = () =>
  projectWith(Object.fromEntries(manifests.map((name) => [`.runsheet/plugins/${name}`, bytesOf(name)])));

describe.runIf(folder)('files as Nexus publishes them', () => {
  it.each(names.filter((name) => !manifests.includes(name)))('%s imports, takes hooks and exports', async (name) => {
    const { workflow } = readWorkflow(bytesOf(name));
    const phases = workflow.nodes.flatMap(({ phase }) => phase ?? []);
    expect(phases).toEqual(readYaml(bytesOf(name)).phases.map(({ id }) => id));
    expect(validateWorkflow(workflow)).toEqual([]);

    const project = withManifests();
    const injected = project.inject(workflow, `${UI_TASK} with Supabase`, { addPhases: true }).workflow;
    expect(validateWorkflow(injected)).toEqual([]);
    project.write('flow.json', injected);
    const { code, stdout } = await project.run(['export', 'flow.json', '--target', 'prompt', '--stdout']);
    expect(code).toBe(0);
    for (const hook of [...BROWSER_CHECKS, 'database-migration', 'security-audit']) expect(stdout).toContain(hook);
  });

  it('the manifests replace ours', () => {
    const project = withManifests();
    const { workflow, review } = project.inject(phased(), `${UI_TASK} and its user flow`, { configuredServers: [] });
    expect(placed(workflow)).toEqual([...BROWSER_CHECKS, 'e2e-test'].map((hook) => `check ${hook}`));
    expect(workflow.mcpHooks[1]).toMatchObject({
      action: { serverId: 'chrome', toolName: 'use_browser' },
      failureCriteria: 'error_count > 0',
    });
    expect(review.problems[0].message).toContain('plugin_superpowers-chrome_chrome');
    expect(placed(project.inject(phased(), DATABASE_TASK, { skipOptional: true }).workflow)).toEqual([
      'build database-migration',
      'check database-migration',
      'check security-audit',
    ]);
  });
});
