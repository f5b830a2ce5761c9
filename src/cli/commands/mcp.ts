import { resolve } from 'node:path';
import type { Command } from 'commander';
import { statsOf } from '../../project/paths.ts';
import { findProject } from '../../project/root.ts';
import { UserError } from '../../workflow/errors.ts';
import { example } from '../output.ts';

export function register(program: Command): void {
  program
    .command('mcp')
    .description('Serve MCP tools on stdio, with which an agent edits workflows')
    .argument('[dir]', 'the project (default: the one that encloses the current folder)')
    .addHelpText('after', example('claude mcp add runsheet -- runsheet mcp'))
    .action(async (dir = findProject('.')) => {
      if (!statsOf(dir)?.isDirectory()) {
        throw new UserError('notFound', `"${dir}" is not a folder. Name the project's folder, or leave it out.`);
      }
      if (process.stdin.isTTY) console.error('Waiting for an MCP client on stdin. Press Ctrl+C to stop.');
      const { serveAgentApi } = await import('../../agent-api/serve.ts');
      await serveAgentApi(resolve(dir));
    });
}
