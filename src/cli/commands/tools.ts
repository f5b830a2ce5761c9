import type { Command } from 'commander';
import { excerpt } from '../../workflow/values.ts';
import { timeoutOption } from '../options.ts';
import { example, printable, printJson } from '../output.ts';
import { currentProject } from '../project.ts';

const MAX_DESCRIPTION_LENGTH = 110;

export function register(program: Command): void {
  program
    .command('tools')
    .description('List an MCP server’s tools')
    .argument('<server>', 'a name from `runsheet servers`')
    .option('--json', 'print [{name, description, inputSchema, annotations?}]')
    .addOption(timeoutOption('how long to wait for a slow server (default: 4)'))
    .addHelpText('after', example('runsheet tools filesystem'))
    .action(printTools);
}

async function printTools(name: string, { json, timeout }: { json?: boolean; timeout?: number }): Promise<void> {
  const { notAvailable, withHub } = await import('../../mcp/hub.ts');
  const { parameterSignature } = await import('../../workflow/mcp/tools.ts');
  const { server, tools, skipped } = await withHub(currentProject(), (hub) => hub.tools(name, timeout));
  if (server.status !== 'available') throw notAvailable(server);
  for (const sentence of skipped) console.error(printable(sentence));
  if (json) return printJson(tools);
  if (tools.length === 0) console.error(printable(`"${name}" has no tools.`));
  for (const tool of tools) {
    console.log(printable(`${tool.name}(${parameterSignature(tool.inputSchema)})`));
    if (tool.description) console.log(printable(`  ${excerpt(tool.description, MAX_DESCRIPTION_LENGTH)}`));
  }
}
