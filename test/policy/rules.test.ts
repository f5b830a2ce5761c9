import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readYaml } from '../../src/import/yaml.ts';
import { readManifest } from '../../src/policy/manifest.ts';
import { loadRules } from '../../src/project/policy-rules.ts';
import { removeHook } from '../../src/workflow/edits/hooks.ts';
import { UserError } from '../../src/workflow/errors.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { workflowOf } from '../support/workflows.ts';
import { codesOf, DATABASE_TASK, inPhase, phased, placed, projectWith, requiredOf, UI_TASK } from './support.ts';

const PLUGIN = '.runsheet/plugins/mine.yml';
const POLICIES = '.runsheet/policies.yml';

const MANIFEST = `/**
 * Notes: a comment, as Nexus writes it
 */

name: mcp-licences
mcp_config:
  server_name: scanner
hooks:
  - name: report
    mcp_tools: [summarise]
    workflow_phases: [validate]
    required_after: [scan, some_event]
  - name: scan
    description: Scan each dependency's licence.
    mcp_tools: [scan, scan, explain]
    inputs:
      - folder
      - depth: 2
    workflow_phases: [validate, review]
    validation:
      failure_criteria: "process.exit(9) || found.length > 0"
auto_triggers:
  keywords:
    - trigger: [dependency, third party]
      hooks: [scan]
      mandatory: false
`;
const mandatory = MANIFEST.replace('mandatory: false', 'mandatory: yes');

const policy = (lines = '') => `policies:
  - id: 4.10
    triggers: release
    plugin: mcp-chrome-devtools
    hooks: [performance-audit]
    phase: execute
${lines}`;

describe("a project's manifest", () => {
  it('adds a plugin, whose required-after rule adds and orders a hook', () => {
    const { workflow, review } = projectWith({ [PLUGIN]: MANIFEST }).inject(phased(), 'update third-party code');
    expect(placed(workflow)).toEqual(['check scan', 'check report']);
    expect(requiredOf(review)).toEqual(['validate report']);
    expect(workflow.mcpHooks[0]).toMatchObject({
      action: { serverId: 'scanner', mode: 'fullNaturalLanguage' },
      tools: ['scan', 'explain'],
      inputs: ['folder', 'depth: 2'],
      failureCriteria: 'process.exit(9) || found.length > 0',
    });
    expect(validateWorkflow(workflow)).toEqual([]);
  });

  it('adds no follower for a hook that is skipped', () => {
    const { workflow } = projectWith({ [PLUGIN]: MANIFEST }).inject(phased(), 'dependencies', { skipOptional: true });
    expect(placed(workflow)).toEqual([]);
  });

  it('puts a hook in each phase that it lists, and requires it in each', () => {
    const original = workflowOf('start>a a>b b>end', [inPhase('a', 'validate'), inPhase('b', 'review')]);
    const project = projectWith({ '.runsheet/plugins/licences/plugin.yml': mandatory });
    const { workflow } = project.inject(original, 'dependencies');
    expect(placed(workflow)).toEqual(['a scan', 'b scan', 'a report', 'b report']);
    expect(codesOf(validateWorkflow(removeHook(workflow, workflow.mcpHooks[1].id)))).toEqual([
      'REQUIRED_CHECK_MISSING',
    ]);
  });

  it('binds a built-in plugin to another server', () => {
    const project = projectWith({ [PLUGIN]: 'name: mcp-chrome-devtools\nmcp_config:\n  server_name: browser\n' });
    const { mcpHooks } = project.inject(phased(), UI_TASK).workflow;
    expect(mcpHooks.map(({ action }) => action.serverId)).toEqual(['browser', 'browser', 'browser']);
  });

  it('disables a built-in plugin, and the default policy then says that it is not enforced', () => {
    const project = projectWith({ [PLUGIN]: 'name: mcp-supabase\nenabled: false\n' });
    const { workflow, review } = project.inject(phased(), DATABASE_TASK);
    expect(placed(workflow)).toEqual([]);
    expect(review.problems).toMatchObject([{ code: 'POLICY_NOT_ENFORCED', message: expect.stringContaining(PLUGIN) }]);
  });

  it('replaces a built-in plugin whole', () => {
    const project = projectWith({ [PLUGIN]: MANIFEST.replace('mcp-licences', 'mcp-supabase') });
    expect(placed(project.inject(phased(), 'db dependency').workflow)).toEqual(['check scan', 'check report']);
  });

  it.each([
    ['a BOM and CRLF', Buffer.from(`\ufeff${MANIFEST.replaceAll('\n', '\r\n')}`)],
    ['UTF-16', Buffer.from(`\ufeff${MANIFEST}`, 'utf16le')],
    ['a markdown fence', `\`\`\`yaml\n${MANIFEST}\`\`\`\n`],
    ['a document marker', `# Ours\n---\n${MANIFEST}---\n`],
    ['no-break spaces', MANIFEST.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length))],
    ['a no-break space after each key', MANIFEST.replace(/(?<=^ *\w+:) /gm, '\u00a0')],
    ['phases in capitals', MANIFEST.replaceAll('[validate', '[Validate')],
    ['JSON', JSON.stringify(readYaml(MANIFEST), null, '\t')],
  ])('reads the same with %s', (_, saved) => {
    expect(readManifest(readYaml(saved))).toEqual(readManifest(readYaml(MANIFEST)));
  });

  it.each([
    ['', /name is missing/],
    ['- a', /must contain "key: value" lines/],
    [MANIFEST.replace('  server_name', '\tserver_name'), /line 7, column 1.*Indent with spaces/],
    [MANIFEST.replace('name: mcp-licences', ''), /name is missing/],
    [MANIFEST.replace('hooks: [scan]', 'hooks: [scann]'), /keywords\[0\]\.hooks names "scann".*Did you mean "scan"/],
    [MANIFEST.replace('mandatory: false', 'mandatory: perhaps'), /mandatory must be true or false/],
    [MANIFEST.replace('mandatory', 'mandatroy'), /Did you mean "mandatory"/],
    [MANIFEST.replace('name: report', 'name: scan'), /hooks\[1\]\.name repeats "scan"/],
    [MANIFEST.replace('    workflow_phases: [validate]\n', ''), /hooks\[0\]\.workflow_phases is missing/],
    ['name: mcp-supabase\nenable: false', /Did you mean "enabled"/],
    ['name: supabase\nenabled: false', /name it mcp-chrome-devtools or mcp-supabase/],
    ['name: a\nhooks: {scan: {}}', /hooks must be a list/],
    ['name: a\n---\nname: b', /2 YAML documents/],
    ['name: a\nhooks: &loop [*loop]', /100 levels of nesting/],
    [`name: ${'['.repeat(50_000)}`, /100 levels of nesting/],
    ['name: a\nhooks: []\nname: b', /line 3, column 1: "name" is set twice/],
    ['name: *star', /Quote text that starts with \*/],
    [`name: a\n#${' '.repeat(2 ** 20)}`, /limit of 1 MB/],
    ['<<<<<<< HEAD\nname: a\n=======\n', /merge conflict/],
  ])('is refused by name when it is broken (%#)', (text, message) => {
    const load = () => loadRules(projectWith({ [PLUGIN]: text }).root);
    expect(load).toThrow(message);
    expect(load).toThrow(`${PLUGIN}: `);
  });

  it('may not share its name with another', () => {
    const { root } = projectWith({ [PLUGIN]: MANIFEST, '.runsheet/plugins/also.yaml': MANIFEST });
    expect(() => loadRules(root)).toThrow(/also\.yaml and .*mine\.yml both define mcp-licences/);
  });

  it('gives a plugin or a plain refusal, however it is damaged', () => {
    const edit = fc.tuple(fc.nat(MANIFEST.length), fc.nat(12), fc.constantFrom(...'[]{}:-&*!|>"#\n\t\0 ', ''));
    const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = edits.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), MANIFEST);
      try {
        readManifest(readYaml(Buffer.from(text)));
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    });
    fc.assert(property, { seed: 11, numRuns: 500 });
  });
});

describe("a project's policies", () => {
  it('replace the defaults, and may require an optional hook in a phase of their own', () => {
    const { review, workflow } = projectWith({ [POLICIES]: policy() }).inject(phased(), 'prepare the release UI');
    expect(requiredOf(review)).toContain('execute performance-audit');
    expect(new Set(workflow.mcpHooks.map(({ origin }) => origin.policy))).toEqual(new Set(['4.10', undefined]));
  });

  it('add an optional hook if they only warn', () => {
    const { workflow } = projectWith({ [POLICIES]: policy('    failure_mode: warn') }).inject(phased(), 'release');
    expect(workflow.mcpHooks[0]).toMatchObject({ required: false, failureMode: 'warn', origin: { policy: '4.10' } });
    expect(workflow.requiredChecks).toBeUndefined();
  });

  it('may have one plugin follow another', () => {
    const rule =
      'required_after:\n  - {hook: mcp-supabase/performance-audit, after: mcp-chrome-devtools/performance-audit}';
    const { review } = projectWith({ [POLICIES]: policy(rule) }).inject(phased(), 'release');
    expect(review.hooks.at(-1)).toMatchObject({ plugin: 'mcp-supabase', hook: 'performance-audit', required: true });
  });

  it.each([
    ['# nothing yet', /write "policies: \[\]" for none/],
    [policy().replace('triggers', 'trigers'), /Did you mean "triggers"/],
    [policy('    severity: high'), /policies\[0\]\.severity is not a known key/],
    [policy('    failure_mode: explode'), /must be one of fail_workflow, warn, skip/],
    [
      policy().replace('performance-audit', 'speed'),
      /Policy 4\.10 requires mcp-chrome-devtools\/speed, but .* no such hook/,
    ],
    [policy().replace('mcp-chrome-devtools', 'chrome'), /there is no plugin "chrome"/],
    [policy('required_after: [{hook: scan, after: build}]'), /must name a plugin and its hook/],
  ])('are refused by name when they are broken (%#)', (text, message) => {
    const load = () => loadRules(projectWith({ [POLICIES]: text }).root);
    expect(load).toThrow(message);
    expect(load).toThrow(`${POLICIES}: `);
  });
});

describe('a cycle of required-after rules is refused', () => {
  it('within a manifest', () => {
    const text = MANIFEST.replace('    inputs:', '    required_after: [report]\n    inputs:');
    expect(() => loadRules(projectWith({ [PLUGIN]: text }).root)).toThrow(
      `cycle: mcp-licences/report → mcp-licences/scan → mcp-licences/report. Remove one of them from ${PLUGIN}.`,
    );
  });

  it('between the policies and a built-in plugin', () => {
    const text = policy(
      'required_after: [{hook: mcp-supabase/database-migration, after: mcp-supabase/security-audit}]',
    );
    expect(() => loadRules(projectWith({ [POLICIES]: text }).root)).toThrow(/cycle: .*security-audit.*policies\.yml/);
  });
});

it.runIf(process.env.RUNSHEET_TOOL_LISTS).each([
  ['mcp-chrome-devtools', 'chrome-devtools-mcp.json'],
  ['mcp-supabase', 'mcp-server-supabase.json'],
])("%s names its server's real tools and parameters", (name, file) => {
  const { tools } = JSON.parse(readFileSync(join(process.env.RUNSHEET_TOOL_LISTS, file), 'utf8'));
  for (const hook of loadRules(projectWith().root).plugins.find((plugin) => plugin.name === name).hooks) {
    const real = hook.tools.map((tool) => tools.find((other) => other.name === tool.name));
    expect(hook.tools.map((tool) => [tool.name, tool.annotations?.readOnlyHint ?? false])).toEqual(
      real.map((tool) => [tool?.name, tool?.annotations.readOnlyHint]),
    );
    const parameters = ['scenario', ...real.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties))];
    for (const input of hook.inputs) expect(parameters).toContain(input.split(':')[0]);
  }
});
