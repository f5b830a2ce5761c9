import { SCHEMA_VERSION, type Workflow } from '../../workflow/document.ts';
import { withManualLayout } from '../../workflow/edits/auto-layout.ts';
import { copyFragment, type Fragment, pasteFragment } from '../../workflow/edits/fragments.ts';
import { removeNodes } from '../../workflow/edits/nodes.ts';
import { groupHookWarnings } from '../../workflow/edits/side-effects/structure.ts';
import { boundsOfNodes, type Point } from '../../workflow/geometry.ts';
import { listOf, recordOf } from '../../workflow/values.ts';
import { addedNodeIds } from '../store/changed-steps.ts';
import { applyEdit, currentWorkflow, offerUndo, useDocument } from '../store/document.ts';
import { loadPart } from '../store/on-demand.tsx';
import { currentFlow, select, useView } from '../store/view.ts';
import { counted } from '../ui/format.ts';
import { announce, toast } from '../ui/notices.ts';
import { editOnCanvas, middleOfView } from './steps.ts';

const CLIPBOARD_TYPE = 'runsheet/steps';

/** What goes on the clipboard. */
interface Clipping extends Fragment {
  /** The path and id of the workflow that it came from. The id distinguishes projects that use the same path. */
  source?: string;
  /** Shown to the user when it is pasted. */
  warnings?: string[];
}

const sourceOfOpenWorkflow = (): string => `${useDocument.getState().path} ${currentWorkflow().id}`;

function selectedClipping(): Clipping {
  const { selectedNodes, flowId } = useView.getState();
  // The copies need positions, as they may be pasted into a flow that is arranged by hand.
  const workflow = withManualLayout(currentWorkflow());
  // Warn about hooks on a group that the copied steps leave behind. Only the main flow has hooks.
  const warnings = flowId === undefined ? groupHookWarnings(workflow, selectedNodes) : [];
  return { ...copyFragment(workflow, selectedNodes, flowId), source: sourceOfOpenWorkflow(), warnings };
}

/** What this tab last copied. It needs no validation, so it can be pasted even if the server has stopped. */
let lastCopied: { text: string; clipping: Clipping } | undefined;

/** The selection as clipboard text. Cutting also removes it. */
export function copyOrCutSelection(action: 'copy' | 'cut'): string {
  const clipping = selectedClipping();
  const ids = clipping.nodes.map(({ id }) => id);
  const steps = counted(ids.length, 'step');
  if (action === 'copy') announce(`Copied ${steps}`);
  else editOnCanvas(`Cut ${steps}`, (workflow) => removeNodes(workflow, ids, useView.getState().flowId));
  lastCopied = { text: JSON.stringify({ clipboard: CLIPBOARD_TYPE, ...clipping }), clipping };
  return lastCopied.text;
}

function pasteClipping({ source, warnings, origin, ...content }: Clipping, at: Point): void {
  const before = currentFlow();
  const isSameWorkflow = source === sourceOfOpenWorkflow();
  const fragment: Fragment = origin ? { ...content, origin: { ...origin, isSameWorkflow } } : content;
  const paste = (workflow: Workflow): Workflow => pasteFragment(workflow, fragment, at, useView.getState().flowId);
  if (!applyEdit(paste)) return;
  const added = addedNodeIds(before, currentFlow());
  const [firstAdded] = added;
  // Nothing is added if the clipping held only a start, and this flow already has one.
  if (firstAdded === undefined) {
    toast('A flow has one start, so it was not copied.');
    return;
  }
  // The warnings in a clipping from another tab were not validated, so they may not be a list.
  const warning = listOf(warnings).join('\n');
  if (warning) offerUndo(warning, 'warning');
  select(added);
  useView.setState({ reveal: { nodeId: firstAdded } });
  announce(`Added ${counted(added.length, 'step')}`);
}

export const holdsSteps = (text: string): boolean => text.startsWith(`{"clipboard":"${CLIPBOARD_TYPE}"`);

async function parseClipping(text: string): Promise<{ clipping: Clipping } | { refusal: string }> {
  if (text === lastCopied?.text) return { clipping: lastCopied.clipping };
  // The validator is fetched on demand, which fails if the server has stopped.
  const validator = await loadPart(() => import('../../workflow/shape.ts')).catch(() => undefined);
  if (!validator) {
    return {
      refusal: 'Steps from another tab can be pasted only while Runsheet is running. Start it, and paste again.',
    };
  }
  // TypeScript calls an assertion function only through a name with a declared type.
  const assertWorkflow: (value: unknown) => asserts value is Workflow = validator.assertWorkflow;
  try {
    // With these fields added, the steps can be checked as a workflow.
    const clipping = { schemaVersion: SCHEMA_VERSION, id: '', name: '', version: '', ...recordOf(JSON.parse(text)) };
    // `origin` holds a second list of steps, which must be valid too.
    if ('origin' in clipping) assertWorkflow({ ...clipping, nodes: recordOf(clipping.origin).steps });
    assertWorkflow(clipping);
    return { clipping };
  } catch {
    return { refusal: 'The clipboard holds no steps. Copy some from a Runsheet canvas first.' };
  }
}

export async function pasteSteps(text: string, at: Point = middleOfView()): Promise<void> {
  const parsed = await parseClipping(text);
  if ('refusal' in parsed) toast(parsed.refusal, { tone: 'warning' });
  else pasteClipping(parsed.clipping, at);
}

export function duplicateSelection(): void {
  const clipping = selectedClipping();
  const originalBounds = boundsOfNodes(clipping);
  pasteClipping(clipping, originalBounds);
}
