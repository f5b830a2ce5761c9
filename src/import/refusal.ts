import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES, MAX_NESTING, MAX_NODES } from '../workflow/limits.ts';

export const refusal = (message: string): UserError => new UserError('invalid', message);

export const wrongFile = (whatItIs: string): UserError =>
  refusal(
    `This is ${whatItIs}, not a Runsheet workflow. Choose a file saved by Runsheet or CC Workflow Studio, or a Nexus phase workflow.`,
  );

export const TOO_LARGE = `The file is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MB. Split the workflow into smaller ones.`;
export const TOO_DEEP = `The file is over the limit of ${MAX_NESTING} levels of nesting`;

export function assertNodeCount(count: number): void {
  if (count <= MAX_NODES) return;
  const [found, limit] = [count, MAX_NODES].map((number) => number.toLocaleString('en-US'));
  throw refusal(`The workflow has ${found} nodes, which is over the limit of ${limit}. Split it into smaller ones.`);
}

/** `line 3, column 7`, as an editor counts them. */
export function placeOf(text: string, offset: number): string {
  const lineBreak = /\r\n?|\n/g;
  let [line, lineStart] = [1, 0];
  while (lineBreak.test(text) && lineBreak.lastIndex <= offset) {
    line++;
    lineStart = lineBreak.lastIndex;
  }
  return `line ${line}, column ${offset - lineStart + 1}`;
}
