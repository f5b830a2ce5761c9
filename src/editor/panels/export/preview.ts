import { type RunCost, runCostOf } from '../../../export/cost.ts';
import { agentPrefix, fileName } from '../../../export/file-names.ts';
import { type ExportFile, type ExportOptions, exportWorkflow } from '../../../export/index.ts';
import { estimateTokens } from '../../../export/outline.ts';
import { defaultTargetOf, TARGETS } from '../../../export/targets.ts';
import { expandCalls } from '../../../workflow/calls/expand.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { countFrontmatterLines } from '../../../workflow/frontmatter.ts';
import type { Problem } from '../../../workflow/problem.ts';
import { chunksOf, LINE_STYLES, type LineChunk, type LineStyle } from './chunks.ts';

export interface PreviewFile extends ExportFile {
  /** The text of its tab: the file's name, without the prefix that all of a workflow's sub-agents share. */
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

/** How the export's sentences about wires begin. They are in `export/wording.ts`. */
const WIRE_SENTENCE = /^(?:Next: |Start: |First wait for )/;

function styleOutsideFence(line: string): LineStyle {
  if (line.startsWith('#')) return LINE_STYLES.heading;
  if (line.startsWith('<!--')) return LINE_STYLES.muted;
  if (line.startsWith('>')) return LINE_STYLES.quoted;
  return WIRE_SENTENCE.test(line) ? LINE_STYLES.wire : LINE_STYLES.plain;
}

/** A line that opens a code block: three or more backticks, with no other backtick after them. */
const OPENING_FENCE = /^`{3,}(?=[^`]*$)/;

/** The style of each line of a markdown file. The frontmatter and the fences of code blocks are muted. */
function stylesOf(lines: string[]): LineStyle[] {
  const frontmatterLines = countFrontmatterLines(lines.join('\n'));
  // The backticks of the code block that the line is in, if it is in one.
  let openFence: string | undefined;
  return lines.map((line, index) => {
    if (index < frontmatterLines) return LINE_STYLES.muted;
    if (openFence === undefined) {
      openFence = OPENING_FENCE.exec(line)?.[0];
      return openFence ? LINE_STYLES.muted : styleOutsideFence(line);
    }
    // Runsheet closes its blocks with the same backticks that opened them. A shorter fence is part of the content.
    if (line !== openFence) return LINE_STYLES.fenced;
    openFence = undefined;
    return LINE_STYLES.muted;
  });
}

/** Splits a file into styled lines for display. */
function chunksOfFile({ copy, text }: ExportFile): LineChunk[] {
  const lines = copy?.binary ? ['A binary file. It is copied as it is.'] : text.trimEnd().split('\n');
  // A copy of an attached file is shown as plain text.
  const styleByLine = copy ? lines.map(() => LINE_STYLES.plain) : stylesOf(lines);
  return chunksOf(lines, styleByLine);
}

function toPreviewFiles(files: ExportFile[], workflowName: string): PreviewFile[] {
  const prefix = agentPrefix(workflowName);
  return files.map((file, index) => {
    const name = fileName(file.path);
    const isEntryFile = index === 0;
    const isAttachment = file.copy !== undefined;
    const isSubAgent = !isEntryFile && !isAttachment && name.startsWith(prefix);
    const label = isSubAgent ? name.slice(prefix.length) : name;
    return { ...file, label, tokens: estimateTokens(file.text), chunks: chunksOfFile(file) };
  });
}

/** Exports a workflow in memory, and prepares its files, cost and problems for the Export panel. */
export function previewOf({ workflow, ...options }: PreviewRequest): Preview {
  const { files, problems: targetWarnings, validation } = exportWorkflow(workflow, options);
  const target = TARGETS[options.target ?? defaultTargetOf(workflow)];
  const isBlocked = files.length === 0;
  // The Problems panel has all of the validator's warnings. These are repeated beside the export because it writes such
  // arguments as they are, although the tool is likely to refuse them.
  const mcpArgumentProblems = validation.filter(({ code }) => code.startsWith('MCP_PARAM_'));
  return {
    cost: isBlocked ? undefined : runCostOf(expandCalls(workflow, options.called ?? {}), target, files),
    files: toPreviewFiles(files, workflow.name),
    errors: validation.filter(({ severity }) => severity === 'error'),
    warnings: [...mcpArgumentProblems, ...targetWarnings],
  };
}
