import type { Command } from 'commander';
import { UserError } from '../../workflow/errors.ts';
import { example, printable, problemLine } from '../output.ts';

export function register(program: Command): void {
  program
    .command('run')
    .description('Export a workflow as a skill, and start Claude Code on it')
    .argument('<file>', 'a workflow file')
    .argument('[args...]', 'your request, with the workflow’s inputs')
    .option('--force', 'overwrite exported files that were edited by hand; give it before the file')
    .passThroughOptions()
    .addHelpText('after', example('runsheet run .runsheet/workflows/review.json against main'))
    .action(run);
}

async function run(file: string, args: string[], { force }: { force?: boolean }): Promise<void> {
  const [{ loadWorkflowFile }, { exportToProject }, { untrustedHooks }, { isTracked }, readiness, { launchClaude }] =
    await Promise.all([
      import('../../project/read.ts'),
      import('../../project/export.ts'),
      import('../../mcp/trust.ts'),
      import('../../workflow/hooks.ts'),
      import('../../runs/readiness.ts'),
      import('../../runs/launch.ts'),
    ]);
  const root = process.cwd();
  const { workflow } = loadWorkflowFile(file);
  const request = { workflow, source: file, trustShellHooks: !untrustedHooks(root, workflow).shell };
  const { name, problems } = await exportToProject(root, request, () => (force ? 'force' : 'write'));
  const untrusted = readiness.hooksNeedingTrust(root, workflow);
  for (const problem of [...problems, ...untrusted.map((hook) => readiness.trustWarning(hook, file))]) {
    console.error(problemLine(file, problem));
  }
  if (untrusted.some(({ required }) => required)) {
    throw new UserError('failed', 'Claude Code was not started, because a required hook would fail.');
  }
  const words = args.map((arg) => (args.length > 1 && /\s/.test(arg) ? JSON.stringify(arg) : arg));
  const prompt = [`/${name}`, ...words].join(' ');
  console.error(printable(`Starting Claude Code with ${prompt}`));
  process.exitCode = await launchClaude(root, prompt, isTracked(workflow) ? process.argv[1] : undefined);
}
