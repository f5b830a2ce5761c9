import { type Command, InvalidArgumentError } from 'commander';
import { messageOf } from '../../workflow/errors.ts';
import { findInexactNumeral, tooManyDigitsMessage } from '../../workflow/numbers.ts';
import { isRecord } from '../../workflow/values.ts';
import { timeoutOption } from '../options.ts';
import { EXIT, example, printable, printJson } from '../output.ts';
import { currentProject } from '../project.ts';

interface Options {
  args?: Record<string, unknown>;
  json?: boolean;
  timeout?: number;
}

export function register(program: Command): void {
  program
    .command('call')
    .description('Call a tool of an MCP server, and print its result')
    .argument('<server>', 'a name from `runsheet servers`')
    .argument('<tool>', 'a name from `runsheet tools`')
    .option('--args <json>', 'the arguments, as a JSON object (default: {})', parseArguments)
    .option('--json', 'print the whole result: {content, structuredContent?, isError?}')
    .addOption(timeoutOption('how long to wait for the result (default: 30)'))
    .addHelpText('after', example(`runsheet call everything get-sum --args '{"a": 2, "b": 3}'`))
    .action(call);
}

function parseArguments(text: string): Record<string, unknown> {
  const inexactNumber = findInexactNumeral(text);
  if (inexactNumber) {
    throw new InvalidArgumentError(`${tooManyDigitsMessage(inexactNumber)} Put it in quotes, if the tool takes text.`);
  }
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value;
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON (${messageOf(error)}). Check your shell's quoting.`);
  }
  throw new InvalidArgumentError('Give a JSON object, such as {"path": "README.md"}.');
}

async function call(server: string, tool: string, { args = {}, json, timeout }: Options): Promise<void> {
  const { callOnce } = await import('../../mcp/call-once.ts');
  const { cutResult, resultText } = await import('../../mcp/result.ts');
  const result = await callOnce(currentProject(), { server, tool, arguments: args, timeoutSeconds: timeout });
  if (json) {
    printJson(result);
  } else {
    const shown = cutResult(result);
    // Windows line ends are converted first, or `printable` would show each carriage return as an escape.
    console.log(printable(resultText(shown).replaceAll('\r\n', '\n')));
    if (shown.cut) console.error(`${shown.cut} Add --json for all of it.`);
  }
  if (result.isError) {
    console.error(printable(`"${tool}" reported an error.`));
    process.exitCode = EXIT.failed;
  }
}
