import { splitAtFrontmatter } from '../workflow/frontmatter.ts';
import { fencedWorkflow, STARTS_AS_JSON } from './json.ts';
import { isNexusYaml } from './nexus/index.ts';
import { foreignText, MARKDOWN } from './refusal.ts';

const STRUCTURE = /^(?:#{1,6} |\d{1,3}[.)] |```mermaid)|\$ARGUMENTS/m;

/** Whether a text is a skill or a command. It needs no parser, so that none loads for a workflow file. */
export function isMarkdown(text: string, fileName = ''): boolean {
  if (/\.(?:jsonc?|ya?ml)$/i.test(fileName) || !text.trim() || text.startsWith('version https://git-lfs')) return false;
  // These places hold nothing else, whatever the text looks like.
  if (/(?:^|[\\/])(?:skill|\.claude[\\/]commands[\\/].+)\.md$/i.test(fileName)) return true;
  const isNamed = /\.(?:md|markdown)$/i.test(fileName);
  if (STARTS_AS_JSON.test(text)) return isNamed && !text.includes('"nodes"');
  const { yaml } = splitAtFrontmatter(text);
  if (/^[\w-]+:/m.test(yaml)) return !isNexusYaml(yaml);
  // An agent's answer that holds a workflow is that workflow.
  const fenced = fencedWorkflow(text);
  if (fenced !== undefined) return isNamed && !/"(?:type|connections|edges)"/.test(fenced);
  if (isNexusYaml(text) && (!isNamed || /^\s*```/.test(text))) return false;
  return isNamed || (STRUCTURE.test(text) && (foreignText(text) ?? MARKDOWN) === MARKDOWN);
}
