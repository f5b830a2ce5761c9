import { splitAtFrontmatter } from '../workflow/frontmatter.ts';
import { fencedWorkflow, STARTS_AS_JSON } from './json.ts';
import { isNexusYaml } from './nexus/index.ts';
import { foreignText, isLfsPointer, MARKDOWN } from './refusal.ts';

/** A heading, a numbered item, a chart or the placeholder for a command's arguments. */
const MARKDOWN_STRUCTURE = /^(?:#{1,6} |\d{1,3}[.)] |```mermaid)|\$ARGUMENTS/m;
const DATA_FILE_NAME = /\.(?:jsonc?|ya?ml)$/i;
export const MARKDOWN_FILE_NAME = /\.(?:md|markdown)$/i;
/** These places hold nothing else, whatever the text looks like. */
const SKILL_OR_COMMAND_PATH = /(?:^|[\\/])(?:skill|\.claude[\\/]commands[\\/].+)\.md$/i;

/** Whether a text is a skill or a command. It needs no markdown parser, so none loads for a workflow file. */
export function isMarkdown(text: string, fileName = ''): boolean {
  if (DATA_FILE_NAME.test(fileName)) return false;
  // Whatever its name, a file without real content goes to the workflow reader, which refuses it and says why.
  if (!text.trim() || isLfsPointer(text)) return false;
  if (SKILL_OR_COMMAND_PATH.test(fileName)) return true;
  const hasMarkdownName = MARKDOWN_FILE_NAME.test(fileName);
  // Markdown can also start with `[` or a quote. A `.md` file counts as a workflow only if it has a "nodes" key.
  if (STARTS_AS_JSON.test(text)) return hasMarkdownName && !text.includes('"nodes"');

  const { yaml } = splitAtFrontmatter(text);
  const hasFrontmatter = yaml.includes(':');
  // A workflow in the Nexus format is YAML, so it may begin with `---` too.
  if (hasFrontmatter) return !isNexusYaml(yaml);
  return hasMarkdownName ? !isWorkflowInMarkdownFile(text) : looksLikeMarkdown(text);
}

/** Whether a `.md` file only wraps a workflow, as it does when a user saves an agent's whole answer. */
function isWorkflowInMarkdownFile(text: string): boolean {
  const fenced = fencedWorkflow(text);
  // A skill may show other JSON that has a "nodes" key, so one more of a workflow's keys is required.
  if (fenced !== undefined) return /"(?:type|connections|edges)"/.test(fenced);
  // A skill may list phases too, so a Nexus workflow must start with a fence.
  return isNexusYaml(text) && /^\s*```/.test(text);
}

/** Judges a text by its content alone, for when neither a file name nor frontmatter says what it is. */
function looksLikeMarkdown(text: string): boolean {
  const holdsWorkflow = fencedWorkflow(text) !== undefined || isNexusYaml(text);
  if (holdsWorkflow || !MARKDOWN_STRUCTURE.test(text)) return false;
  // Other formats can have the same structure. For example, a comment in YAML looks like a heading.
  const format = foreignText(text);
  return format === undefined || format === MARKDOWN;
}
