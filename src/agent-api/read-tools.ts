import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { libraryChecker } from '../operations/library.ts';
import { validateInProject } from '../operations/validate.ts';
import { readScenarioFile } from '../project/scenarios.ts';
import { readCalled } from '../project/workflows/called.ts';
import { listWorkflows } from '../project/workflows/list.ts';
import { flowIdNamed } from './lookup.ts';
import { describeKinds } from './step-fields.ts';
import { FileArgument, FlowArgument, openListed } from './stored.ts';
import { problemsView, READ_ONLY, reply, settingsView, stepsView } from './views.ts';

const MAX_LISTED = 20;
const SAMPLE_SCENARIO =
  'scenarios: [{name: x, inputs: {}, steps: {STEP: [{failed: true}, {output: ok, branch: Yes}]}, expect: {status: completed, path: [STEP]}}]';

export function registerReadTools(server: McpServer, root: string): void {
  registerListWorkflows(server, root);
  registerReadWorkflow(server, root);
  registerDescribeStepKinds(server);
  registerValidateWorkflow(server, root);
  registerRunScenarios(server, root);
}

function registerListWorkflows(server: McpServer, root: string): void {
  server.registerTool('list_workflows', { description: "Lists the project's workflows.", annotations: READ_ONLY }, () =>
    reply(
      listWorkflows(root).map(({ file, name, outline, failure }) => ({
        file,
        name,
        description: outline?.description,
        steps: outline?.stepCount,
        errors: outline?.errorCount,
        failure,
      })),
    ),
  );
}

function registerReadWorkflow(server: McpServer, root: string): void {
  server.registerTool(
    'read_workflow',
    {
      description: "Gives a workflow's revision, settings, hooks, and steps in running order with their wires.",
      inputSchema: {
        file: FileArgument,
        flow: FlowArgument,
        offset: z.number().int().min(0).optional().describe('The nextOffset of the page before'),
      },
      annotations: READ_ONLY,
    },
    ({ file: wanted, flow, offset = 0 }) => {
      const { file, revision, workflow } = openListed(root, wanted);
      const steps = stepsView(workflow, flowIdNamed(workflow, flow), offset);
      const isFirstPage = offset === 0;
      const settings = isFirstPage ? settingsView(workflow) : {};
      return reply({ file, revision, ...settings, ...steps });
    },
  );
}

function registerDescribeStepKinds(server: McpServer): void {
  server.registerTool(
    'describe_step_kinds',
    { description: 'Lists the kinds of step and the data fields of each.', annotations: READ_ONLY },
    () => reply(describeKinds()),
  );
}

function registerValidateWorkflow(server: McpServer, root: string): void {
  server.registerTool(
    'validate_workflow',
    {
      description: "Lists a workflow's problems. Errors block its export; warnings do not.",
      inputSchema: { file: FileArgument },
      annotations: READ_ONLY,
    },
    async ({ file: wanted }) => {
      const { file, revision, workflow } = openListed(root, wanted);
      const problems = [...validateInProject(root, workflow), ...(await libraryChecker(root)(workflow))];
      return reply({ file, revision, ...problemsView(workflow, problems) });
    },
  );
}

function registerRunScenarios(server: McpServer, root: string): void {
  server.registerTool(
    'run_scenarios',
    {
      description:
        "Runs a workflow's scenarios on the engine, with no model, server or side effect. Call it after an edit. Returns the failures, and the paths that no scenario takes.",
      inputSchema: {
        file: FileArgument,
        yaml: z
          .string()
          .optional()
          .describe(`Scenarios to run in place of the saved ones, such as: ${SAMPLE_SCENARIO}`),
      },
      annotations: READ_ONLY,
    },
    async ({ file: wanted, yaml }) => {
      const { file, revision, workflow } = openListed(root, wanted);
      // Messages name the scenarios' file. For scenarios that the agent gives, they name the argument.
      const { path, text } = yaml === undefined ? readScenarioFile(root, file) : { path: 'yaml', text: yaml };
      const { testWorkflow } = await import('../operations/test.ts');
      const called = readCalled(root, workflow);
      const { scenarios, coverage } = testWorkflow(workflow, text, { file: path, workflow: file }, called);
      const failures = scenarios.filter(({ passed }) => !passed);
      return reply({
        file,
        revision,
        passed: scenarios.length - failures.length,
        failed: failures.length,
        failures: failures
          .slice(0, MAX_LISTED)
          .map(({ name, message, status, path, expected }) => ({ name, message, status, path, expected })),
        notTaken: coverage.missed.slice(0, MAX_LISTED).map(({ text }) => text),
      });
    },
  );
}
