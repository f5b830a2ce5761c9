const SKILL_FILE = /(?:^|\/)SKILL\.md$/;
const COMMAND_OR_WORKFLOW_FILE = /(?:^|\/)(?:commands\/.*\.md|workflows\/[^/]*\.json)$/;

/** A file or a pasted text that becomes one workflow. */
export interface Importable {
  content: Blob;
  /** The attached files and agent files that came with it. */
  companions: File[];
  scenarios?: File;
}

/** Picks the contents that become workflows. Each gets all the other files as its companions. */
export function importablesAmong(contents: Blob[]): Importable[] {
  const files = contents.filter((content) => content instanceof File);
  const skillFolders = files
    .filter(({ name }) => SKILL_FILE.test(name))
    .map(({ name }) => name.slice(0, -'SKILL.md'.length));
  function becomesWorkflow(content: Blob): boolean {
    if (!(content instanceof File)) return true;
    const { name } = content;
    const isInSkill = skillFolders.some((folder) => name.startsWith(folder));
    if (isInSkill) return SKILL_FILE.test(name);
    const wasDroppedAlone = !name.includes('/');
    return wasDroppedAlone || COMMAND_OR_WORKFLOW_FILE.test(name);
  }
  const companions = files.filter((file) => !becomesWorkflow(file));
  return contents.filter(becomesWorkflow).map((content) => ({ content, companions }));
}
