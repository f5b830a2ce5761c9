import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { SCHEMA_VERSION } from '../../workflow/document.ts';
import { toName } from '../../workflow/names.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { staysInside, withoutUndefined } from '../../workflow/values.ts';
import { decodeText, type ReadFile, textOf } from '../decode.ts';
import { fromOwnFormat, namingFile, type ReadResult, readWorkflow } from '../index.ts';
import { isMarkdown } from '../is-markdown.ts';
import { createReport, type Fields, type Log, urgentFirst } from '../report.ts';
import { shellHooksOf } from '../shell-hooks.ts';
import { fromHandWritten } from './hand-written/index.ts';
import { parseEntryFile } from './parse.ts';
import { type DiskAccess, entryAt } from './place.ts';
import type { Skill } from './skill.ts';
import { fromStudioExport } from './studio/index.ts';

export interface ReadOptions {
  fileName?: string;
  /** For markdown: reads its side files and agent files. */
  readFile?: ReadFile;
  /** For markdown: its folder from the project's root, where its attachments are. Default: that of `fileName`. */
  folder?: string;
  /** For a skill: the paths of the other files in its folder. */
  sideFiles?: string[];
  /** For markdown: values that are secret whatever they look like. No step is named after one. */
  knownSecrets?: readonly string[];
}

/** The options that only a caller with a file system can give. */
type DiskOptions = Partial<DiskAccess>;

/** Reads all that `readWorkflow` does, and a skill or command in markdown. Importing it loads the markdown parser. */
export function readWorkflowOrSkill(source: Uint8Array | string, options: ReadOptions = {}): ReadResult {
  const { fileName } = options;
  const text = namingFile(fileName, () => textOf(source));
  return isMarkdown(text, fileName) ? readSkill(source, options) : readWorkflow(text, { fileName });
}

export function readSkill(source: Uint8Array | string, options: ReadOptions & DiskOptions = {}): ReadResult {
  const { fileName } = options;
  return namingFile(fileName, () => {
    const { log, repairs } = createReport();
    const skill = skillOf(source, options, log);
    const document = documentOf(skill, log);
    // Markdown has no ids, so adding them is not reported as a repair.
    const workflow = fromOwnFormat(document, fileName, withoutCounts(log));
    assertWorkflow(workflow);
    return { workflow, repairs: urgentFirst(repairs()), migrated: true, shellHooks: shellHooksOf(workflow) };
  });
}

function documentOf(skill: Skill, log: Log): Fields {
  const fields = withoutUndefined(fromStudioExport(skill, log) ?? fromHandWritten(skill, log));
  const { name: writtenName, ...otherFields } = fields;
  const name = String(writtenName || skill.name || 'workflow');
  const id = toName(name, 'workflow');
  return { schemaVersion: SCHEMA_VERSION, id, name, version: '1.0.0', autoLayout: true, ...otherFields };
}

function skillOf(source: Uint8Array | string, options: ReadOptions & DiskOptions, log: Log): Skill {
  const { fileName = '', sideFiles = [], knownSecrets = [] } = options;
  const markdown = parseEntryFile(textOf(source), log);
  return {
    ...markdown,
    ...entryAt(fileName),
    originalText: originalTextOf(source),
    encoding: encodingOf(source),
    sideFiles,
    knownSecrets,
    folder: options.folder ?? folderInProject(fileName),
    readFile: options.readFile ?? (() => undefined),
    listFiles: options.listFiles ?? (() => []),
    ignoredAmong: options.ignoredAmong ?? (() => new Set()),
  };
}

/** The file's folder. For a path that is absolute or leaves the project, it is the project's root, `''`. */
function folderInProject(fileName: string): string {
  if (!staysInside(fileName)) return '';
  return fileName.split(/[\\/]/).slice(0, -1).join('/');
}

/** Unlike `textOf`, this removes only the first byte-order mark, so that an export can give the file back exactly. */
function originalTextOf(source: Uint8Array | string): string {
  return typeof source === 'string' ? source.replace(/^\uFEFF/, '') : decodeText(source);
}

function encodingOf(source: Uint8Array | string): Skill['encoding'] {
  if (typeof source === 'string') return source.startsWith('\uFEFF') ? 'utf-8-bom' : undefined;
  const encoding = getBOMEncoding(source);
  if (encoding === 'utf-8') return 'utf-8-bom';
  return encoding ?? undefined;
}

/** A log that keeps notes, but not the counts of routine repairs. */
const withoutCounts = (log: Log): Log => ({
  note: log.note,
  count: () => undefined,
  on: (node) => withoutCounts(log.on(node)),
  inFlow: (flow) => withoutCounts(log.inFlow(flow)),
});
