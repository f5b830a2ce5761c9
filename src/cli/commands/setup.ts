import type { Command } from 'commander';
import { AGENTS_TO_SET_UP, setUpAgent } from '../../operations/setup.ts';
import { isOnPath } from '../../project/paths.ts';
import { example } from '../output.ts';
import { currentProject } from '../project.ts';

export function register(program: Command): void {
  program
    .command('setup')
    .description('Add Runsheet’s hooks to an agent’s project settings, so that gates hold in that agent')
    .argument('<agent>', AGENTS_TO_SET_UP.join(', '))
    .addHelpText('after', example('runsheet setup codex'))
    .action(setUp);
}

async function setUp(id: string): Promise<void> {
  const { path, title, hasChanged, toApprove: howToApprove } = await setUpAgent(currentProject(), id);
  console.log(hasChanged ? `Added Runsheet's hooks to ${path}.` : `${path} already has Runsheet's hooks.`);
  console.log(howToApprove);
  console.log(`To give ${title} a workflow: runsheet export FILE --target agent-skill`);
  if (!isOnPath('runsheet')) console.error('The hooks call runsheet, which is not on the PATH. Install it globally.');
}
