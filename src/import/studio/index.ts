import type { Workflow } from '../../workflow/document.ts';
import { allFlows } from '../../workflow/flows.ts';
import { compareVersions, FIRST_VERSION, migrate } from '../../workflow/migrations.ts';
import type { WorkflowNode } from '../../workflow/node.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { isRecord } from '../../workflow/values.ts';
import { repairWorkflow } from '../repair.ts';
import { type Fields, type Log, quoted, setAside, settingAsideWithNote } from '../report.ts';
import { shapeDocument } from '../shape.ts';
import { versionOf } from '../unwrap.ts';
import { repairLinks } from './flow.ts';
import { upgradeNode } from './nodes.ts';
import { coerce } from './values.ts';

export const isStudioFile = (document: Fields): boolean =>
  compareVersions(versionOf(document) ?? '0', FIRST_VERSION) < 0;

/** Reads a file of CC Workflow Studio. The guesses in this folder apply to no other file. */
export function fromStudio(written: Fields, fileName: string | undefined, log: Log): Workflow {
  const { schemaVersion } = written;
  // This makes `schemaVersion` the first key, even if the file had none.
  const document: Fields = { schemaVersion, ...written };
  if (schemaVersion != null && !versionOf(written)) {
    setAside(document, 'schemaVersion', schemaVersion);
    log.note('VALUE_SET_ASIDE', `${quoted(schemaVersion)} is no format version, so the file was read as an older one.`);
  }
  // The migrations begin at Runsheet's first format, so an older file is treated as being in that one.
  document.schemaVersion = FIRST_VERSION;
  const onConflictingField = settingAsideWithNote(log);
  migrate(document, onConflictingField);
  // An empty value counts as missing, so that it is filled in.
  for (const key of ['name', 'id', 'version']) {
    if (document[key] === '') document[key] = undefined;
  }
  const unplaced = shapeDocument(document, fileName, log, { upgradeNode, coerce });
  moveTopLevelHooks(document, log);
  assertWorkflow(document);
  for (const node of stackedNodes(document)) unplaced.add(node);
  repairWorkflow(document, unplaced, log, repairLinks);
  return document;
}

/** The nodes of each flow in which all have the same position, as a generator that knows nothing of layout writes them. */
function stackedNodes(workflow: Workflow): WorkflowNode[] {
  return allFlows(workflow).flatMap(({ flow }) => (shareOnePosition(flow.nodes) ? flow.nodes : []));
}

function shareOnePosition(nodes: WorkflowNode[]): boolean {
  const first = nodes[0]?.position;
  return nodes.length > 1 && nodes.every(({ position }) => position?.x === first?.x && position?.y === first?.y);
}

/**
 * Moves shell hooks to `slashCommandOptions`, where they are shown to the user and need trust. If that has hooks
 * already, nothing moves, so that they are not overwritten.
 */
function moveTopLevelHooks(document: Fields, log: Log): void {
  const { hooks, slashCommandOptions } = document;
  const options = isRecord(slashCommandOptions) ? slashCommandOptions : {};
  if (!isRecord(hooks) || Object.keys(hooks).length === 0 || options.hooks) return;
  document.slashCommandOptions = { ...options, hooks };
  delete document.hooks;
  log.note('HOOKS_MOVED', 'The shell hooks at the top level moved into "slashCommandOptions".');
}
