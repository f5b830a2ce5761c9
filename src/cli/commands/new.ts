import type { Command } from 'commander';
import { UserError } from '../../workflow/errors.ts';
import { example, printable } from '../output.ts';
import { currentProject } from '../project.ts';

export function register(program: Command): void {
  program
    .command('new')
    .description('Start a workflow from a template, or list the templates')
    .argument('[template]', 'leave it out to list them')
    .argument('[name]', 'the workflow’s name, which is also the command that runs it (default: the template’s)')
    .addHelpText('after', example('runsheet new', 'runsheet new bug-fix fix-checkout'))
    .action((template?: string, name?: string) => (template === undefined ? list() : create(template, name?.trim())));
}

async function list(): Promise<void> {
  const { listTemplates } = await import('../../storage/templates.ts');
  const templates = listTemplates();
  const width = Math.max(...templates.map(({ id }) => id.length));
  for (const { id, summary } of templates) console.log(`${id.padEnd(width)}  ${summary}`);
}

async function create(template: string, name: string | undefined): Promise<void> {
  if (name === '') throw new UserError('invalid', 'The name is empty. Give one, or leave it out.');
  const { createFromTemplateWithNotes } = await import('../../operations/templates.ts');
  const { file, notes } = await createFromTemplateWithNotes(currentProject(), template, { name });
  console.log(printable([`Created ${file}, with its scenarios.`, ...notes].join('\n')));
}
