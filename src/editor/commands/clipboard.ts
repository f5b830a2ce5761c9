import { SCHEMA_VERSION } from '../../workflow/document.ts';
import { copyFragment, type Fragment, pasteFragment } from '../../workflow/edits/fragments.ts';
import { removeNodes } from '../../workflow/edits/nodes.ts';
import { boundsOf, type Point, rectOf } from '../../workflow/geometry.ts';
import { isRecord } from '../../workflow/values.ts';
import { applyEdit, currentWorkflow } from '../store/document.ts';
import { currentFlow, select, useView } from '../store/view.ts';
import { counted } from '../ui/format.ts';
import { announce, toast } from '../ui/notices.ts';
import { editOnCanvas, middleOfView } from './steps.ts';

const MARK = 'runsheet/steps';

function selectedFragment(): Fragment {
  const { selectedNodes, flowId } = useView.getState();
  return copyFragment(currentWorkflow(), selectedNodes, flowId);
}

/** The selection as clipboard text. Cutting also removes it. */
export function takeSelection(action: 'copy' | 'cut'): string {
  const fragment = selectedFragment();
  const ids = fragment.nodes.map(({ id }) => id);
  const steps = counted(ids.length, 'step');
  if (action === 'copy') announce(`Copied ${steps}`);
  else editOnCanvas(`Cut ${steps}`, (workflow) => removeNodes(workflow, ids, useView.getState().flowId));
  return JSON.stringify({ clipboard: MARK, ...fragment });
}

function place(fragment: Fragment, at: Point): void {
  const countBefore = currentFlow().nodes.length;
  if (!applyEdit((workflow) => pasteFragment(workflow, fragment, at, useView.getState().flowId))) return;
  const added = currentFlow()
    .nodes.slice(countBefore)
    .map(({ id }) => id);
  if (added[0] === undefined) {
    toast('A flow has one start, so it was not copied.');
    return;
  }
  select(added);
  useView.setState({ reveal: { nodeId: added[0] } });
  announce(`Added ${counted(added.length, 'step')}`);
}

export const holdsSteps = (text: string): boolean => text.startsWith(`{"clipboard":"${MARK}"`);

export async function pasteSteps(text: string, at: Point = middleOfView()): Promise<void> {
  const shape: typeof import('../../workflow/shape.ts') = await import('../../workflow/shape.ts');
  let fragment: Fragment;
  try {
    const parsed: unknown = JSON.parse(text);
    const asWorkflow = {
      schemaVersion: SCHEMA_VERSION,
      id: '',
      name: '',
      version: '',
      ...(isRecord(parsed) && parsed),
    };
    shape.assertWorkflow(asWorkflow);
    fragment = asWorkflow;
  } catch {
    toast('The clipboard holds no steps. Copy some from a Runsheet canvas first.', { tone: 'warning' });
    return;
  }
  place(fragment, at);
}

export function duplicateSelection(): void {
  const fragment = selectedFragment();
  place(fragment, boundsOf(fragment.nodes.map((node) => rectOf(fragment, node))));
}
