import { SCHEMA_VERSION } from '../../workflow/document.ts';
import { toName } from '../../workflow/names.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { staysInside } from '../../workflow/values.ts';
import { type ReadFile, textOf } from '../decode.ts';
import { fromOwnFormat, namingFile, type ReadResult, readWorkflow } from '../index.ts';
import { isMarkdown } from '../is-markdown.ts';
import { createReport, type Fields, type Log } from '../report.ts';
import { shellHooksOf } from '../shell-hooks.ts';
import { fromHandWritten } from './hand-written/index.ts';
import { parseMarkdown } from './parse.ts';
import { withoutUnset } from './settings.ts';
import type { Reader, Skill } from './skill.ts';
import { fromStudioExport } from './studio/index.ts';

export interface ReadOptions {
  fileName?: string;
  /** For markdown: reaches its side files and agent files. */
  readFile?: ReadFile;
  /** For markdown: its folder from the project's root, where its attachments are. Default: that of `fileName`. */
  folder?: string;
  /** For a skill: the paths of the other files in its folder. */
  sideFiles?: string[];
}

/** Markdown that none of these knows as an export is hand-written. */
const EXPORT_READERS: Reader[] = [fromStudioExport];

/** Reads all that `readWorkflow` does, and a skill or command in markdown. Importing it loads the markdown parser. */
export function readWorkflowOrSkill(source: Uint8Array | string, options: ReadOptions = {}): ReadResult {
  const { fileName } = options;
  const text = namingFile(fileName, () => textOf(source));
  return isMarkdown(text, fileName) ? readSkill(text, options) : readWorkflow(text, { fileName });
}

export function readSkill(text: string, { fileName, readFile, folder, sideFiles = [] }: ReadOptions = {}): ReadResult {
  return namingFile(fileName, () => {
    const { log, repairs } = createReport();
    const folders = fileName?.split(/[\\/]/) ?? [];
    const stem = folders.pop()?.replace(/\.\w+$/, '');
    const hasOwnFolder = stem?.toUpperCase() === 'SKILL';
    const skill: Skill = {
      ...parseMarkdown(text, log),
      hasOwnFolder,
      sideFiles,
      name: hasOwnFolder ? folders.findLast((part) => !/^\.*$/.test(part)) : stem,
      folder: folder ?? (staysInside(fileName ?? '') ? folders.join('/') : ''),
      readFile: readFile ?? (() => undefined),
    };
    const written = withoutUnset(documentOf(skill, log));
    const name = String(written.name || skill.name || 'workflow');
    const document = {
      schemaVersion: SCHEMA_VERSION,
      id: toName(name, 'workflow'),
      name,
      version: '1.0.0',
      ...written,
    };
    // Markdown holds no ids or positions, so giving them is no repair.
    const workflow = fromOwnFormat({ ...document, name }, fileName, withoutCounts(log));
    assertWorkflow(workflow);
    return { workflow, repairs: repairs(), migrated: true, shellHooks: shellHooksOf(workflow) };
  });
}

function documentOf(skill: Skill, log: Log): Fields {
  for (const read of EXPORT_READERS) {
    const document = read(skill, log);
    if (document) return document;
  }
  return fromHandWritten(skill, log);
}

const withoutCounts = (log: Log): Log => ({
  note: log.note,
  count: () => undefined,
  on: (node) => withoutCounts(log.on(node)),
  inFlow: (flow) => withoutCounts(log.inFlow(flow)),
});
