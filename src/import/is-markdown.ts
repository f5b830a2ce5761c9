import { splitAtFrontmatter } from '../workflow/frontmatter.ts';
import { fencedWorkflow, STARTS_AS_JSON } from './json.ts';
import { isNexusYaml } from './nexus/index.ts';
import { foreignText, isLfsPointer, MARKDOWN } from './refusal.ts';

/** A heading, a numbered item, a chart or the placeholder for a command's arguments. */
const MARKDOWN_STRUCTURE = /^(?:#{1,6} |\d{1,3}[.)] |```mermaid)|\$ARGUMENTS/m;
const DATA_FILE_NAME = /\.(?:jsonc?|ya?ml)$/i;
const MARKDOWN_FILE_NAME = /\.(?:md|markdown)$/i;
/** These places hold nothing else, whatever the text looks like. */
const SKILL_OR_COMMAND_PATH = /(?:^|[\\/])(?:skill|\.claude[\\/]commands[\\/].+)\.md$/i;

/** Whether a text is a skill or a command. It needs no parser, so that none loads for a workflow file. */
export function isMarkdown(text: string, fileName = ''): boolean {
  if (DATA_FILE_NAME.test(fileName) || !text.trim() || isLfsPointer(text)) return false;
  if (SKILL_OR_COMMAND_PATH.test(fileName)) return true;
  const hasMarkdownName = MARKDOWN_FILE_NAME.test(fileName);
  // Markdown can also start with `[` or a quote. A `.md` file counts as a workflow only if it has a "nodes" key.
  if (STARTS_AS_JSON.test(text)) return hasMarkdownName && !text.includes('"nodes"');

  const { yaml } = splitAtFrontmatter(text);
  const hasFrontmatter = /^[\w-]+:/m.test(yaml);
  if (hasFrontmatter) return !isNexusYaml(yaml);
  // Users paste an agent's whole answer, with the workflow in a code fence. Such a text is read as that workflow,
  // unless it is a `.md` file and the fenced JSON has none of a workflow's other keys.
  const fenced = fencedWorkflow(text);
  if (fenced !== undefined) return hasMarkdownName && !/"(?:type|connections|edges)"/.test(fenced);
  // A markdown file may speak of phases too. It is a Nexus workflow only if it starts with a fence.
  if (isNexusYaml(text)) return hasMarkdownName && !/^\s*```/.test(text);
  return hasMarkdownName || looksLikeMarkdown(text);
}

function looksLikeMarkdown(text: string): boolean {
  if (!MARKDOWN_STRUCTURE.test(text)) return false;
  const format = foreignText(text);
  return format === undefined || format === MARKDOWN;
}
