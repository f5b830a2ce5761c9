import { SCHEMA_VERSION } from '../workflow/document.ts';
import { isKindName } from '../workflow/kinds/index.ts';
import { compareVersions } from '../workflow/migrations.ts';
import { isRecord } from '../workflow/values.ts';
import { parseJson } from './json.ts';
import { foreignDocument, refusal, wrongFile } from './refusal.ts';
import { type Fields, type Log, quoted, setAside } from './report.ts';

/** Finds the workflow in a parsed file, or says what the file is instead. */
export function unwrap(parsed: unknown, log: Log): Fields {
  const outOfString = unwrapString(parsed, log);
  const outOfList = unwrapList(outOfString, log);
  const value = unwrapObject(outOfList, log);
  // This comes first, because a later format may have no "nodes" at all.
  if (isRecord(value)) assertNotTooNew(value);
  if (hasNodes(value) && isOurs(value)) return value;
  throw wrongFile(describeOtherFile(value));
}

function unwrapString(value: unknown, log: Log): unknown {
  const isObjectAsString = typeof value === 'string' && value.trimStart().startsWith('{');
  if (!isObjectAsString) return value;
  const parsed = parseJson(value, log);
  log.note('UNWRAPPED', 'The workflow was stored as one JSON string, and was read out of it.');
  return parsed;
}

function unwrapList(value: unknown, log: Log): unknown {
  const isListOfWorkflows = Array.isArray(value) && value.length > 0 && value.every(hasNodes);
  if (!isListOfWorkflows) return value;
  if (value.length > 1) throw refusal(`The file is a list of ${value.length} workflows. Save each in its own file.`);
  log.note('UNWRAPPED', 'The workflow was the only item of a list, and was taken out of it.');
  return value[0];
}

function unwrapObject(value: unknown, log: Log): unknown {
  if (!isRecord(value) || hasNodes(value)) return value;
  const { workflow, ...wrapper } = value;
  if (!hasNodes(workflow)) return value;
  log.note('UNWRAPPED', 'The workflow was taken out of its wrapper, whose other fields it now holds.');
  return withWrapperFields(workflow, wrapper);
}

function describeOtherFile(value: unknown): string {
  const foreign = foreignDocument(value);
  if (foreign) return foreign;
  if (hasNodes(value)) return "another program's graph, with no kind of step that Runsheet knows";
  return isRecord(value) ? 'JSON with no "nodes" list' : 'a JSON list or single value';
}

const hasNodes = (value: unknown): value is Fields & { nodes: unknown[] } =>
  isRecord(value) && Array.isArray(value.nodes);

/** Whether a graph is a workflow of Runsheet or CC Workflow Studio, rather than of another program. */
function isOurs(value: Fields & { nodes: unknown[] }): boolean {
  // A list of connections settles it, even if an extra key such as `mcpServers` makes the file look like another format.
  if (Array.isArray(value.connections)) return true;
  if (foreignDocument(value)) return false;
  const isKnownKind = (node: unknown): boolean =>
    isRecord(node) && typeof node.type === 'string' && isKindName(node.type);
  return 'schemaVersion' in value || value.nodes.some(isKnownKind);
}

function withWrapperFields(workflow: Fields, wrapper: Fields): Fields {
  // The workflow is spread twice, so that its keys come first and its values win.
  const result = { ...workflow, ...wrapper, ...workflow };
  for (const [key, value] of Object.entries(wrapper)) {
    if (Object.hasOwn(workflow, key)) setAside(result, key, value);
  }
  return result;
}

/** The file's format version in full, such as `1.3.0` for `v1.3`. The oldest files have none. */
export function versionOf({ schemaVersion }: Fields): string | undefined {
  if (typeof schemaVersion !== 'string' && typeof schemaVersion !== 'number') return undefined;
  const parts = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?/.exec(String(schemaVersion).trim());
  if (!parts) return undefined;
  const [, major, minor = 0, patch = 0] = parts;
  return [major, minor, patch].map(Number).join('.');
}

function assertNotTooNew(document: Fields): void {
  if (compareVersions(versionOf(document) ?? '0', SCHEMA_VERSION) <= 0) return;
  throw refusal(
    `The file's format, ${quoted(document.schemaVersion)}, is too new: this Runsheet reads up to ${SCHEMA_VERSION}. Update Runsheet.`,
  );
}
