import { type RunCost, runCostOf } from '../../../export/cost.ts';
import { agentPrefix, fileName } from '../../../export/file-names.ts';
import { type ExportFile, type ExportOptions, exportWorkflow } from '../../../export/index.ts';
import { estimateTokens } from '../../../export/outline.ts';
import { defaultTargetOf, TARGETS } from '../../../export/targets.ts';
import { expandCalls } from '../../../workflow/calls/expand.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { countFrontmatterLines } from '../../../workflow/frontmatter.ts';
import type { Problem } from '../../../workflow/problem.ts';
import { chunksOf, type LineChunk } from './chunks.ts';

/** The style of a line: plain, heading, muted, fenced, quoted, or a wire to another step. */
type LineKind = 'p' | 'h' | 'm' | 'f' | 'q' | 'w';

export interface PreviewFile extends ExportFile {
  /** Its name, without the start that all of a workflow's agents share. */
  label: string;
  tokens: number;
  chunks: LineChunk[];
}

export interface PreviewRequest extends ExportOptions {
  workflow: Workflow;
}

export interface Preview {
  files: PreviewFile[];
  /** Absent when errors block the export. */
  cost?: RunCost;
  errors: Problem[];
  warnings: Problem[];
}

function kindOutsideFence(line: string): LineKind {
  if (line.startsWith('#')) return 'h';
  if (line.startsWith('<!--')) return 'm';
  if (line.startsWith('>')) return 'q';
  return /^(?:Next|Start): |^First wait for /.test(line) ? 'w' : 'p';
}

/** A line that opens a code block: three or more backticks, with no other backtick after them. */
const OPENING_FENCE = /^`{3,}(?=[^`]*$)/;

/** The style of each line of a markdown file. The frontmatter and the fences of code blocks are muted. */
function kindsOf(lines: string[]): LineKind[] {
  const frontmatterLines = countFrontmatterLines(lines.join('\n'));
  // The backticks of the code block that the line is in, if it is in one.
  let openFence: string | undefined;
  return lines.map((line, index) => {
    if (index < frontmatterLines) return 'm';
    if (openFence === undefined) {
      openFence = OPENING_FENCE.exec(line)?.[0];
      return openFence ? 'm' : kindOutsideFence(line);
    }
    if (line !== openFence) return 'f';
    openFence = undefined;
    return 'm';
  });
}

/** Splits a file into styled lines for display. */
function chunksOfFile({ copy, text }: ExportFile): LineChunk[] {
  const lines = copy?.binary ? ['A binary file. It is copied as it is.'] : text.trimEnd().split('\n');
  // A copy of an attached file is shown as plain text.
  const kinds = copy ? lines.map(() => 'p') : kindsOf(lines);
  return chunksOf(lines, kinds);
}

/** Exports a workflow in memory, and prepares its files, cost and problems for the Export panel. */
export function previewOf({ workflow, ...options }: PreviewRequest): Preview {
  const { files, problems, validation } = exportWorkflow(workflow, options);
  const prefix = agentPrefix(workflow.name);
  const target = TARGETS[options.target ?? defaultTargetOf(workflow)];
  return {
    cost: files.length > 0 ? runCostOf(expandCalls(workflow, options.called ?? {}), target, files) : undefined,
    files: files.map((file) => {
      const chunks = chunksOfFile(file);
      const name = fileName(file.path);
      // The first file is the skill or command itself. The sub-agents' files share a prefix, which their tabs leave
      // out.
      const hasAgentPrefix = file !== files[0] && !file.copy && name.startsWith(prefix);
      const label = hasAgentPrefix ? name.slice(prefix.length) : name;
      return { ...file, label, tokens: estimateTokens(file.text), chunks };
    }),
    errors: validation.filter(({ severity }) => severity === 'error'),
    warnings: [...validation.filter(({ code }) => code.startsWith('MCP_PARAM_')), ...problems],
  };
}
