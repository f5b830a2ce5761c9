import type { Workflow } from '../../workflow/document.ts';
import { finding, type Problem } from '../../workflow/problem.ts';
import { backend } from '../backend/backend.ts';
import { nowAndOnFocus } from '../backend/timing.ts';
import { useCalled } from './called.ts';
import { createReporter } from './problems.ts';
import { useSettled } from './settled.ts';

type Attachments = NonNullable<Workflow['attachments']>;

/** The attachments of the open workflow and of the workflows that it calls. */
function allAttachments(): Attachments {
  // A called workflow that is missing or invalid has no `nodes`.
  const called = Object.values(useCalled.getState()).filter((one) => 'nodes' in one);
  return [useSettled.getState().workflow, ...called].flatMap(({ attachments = [] }) => attachments);
}

async function findUnreadable(attachments: Attachments): Promise<Problem[]> {
  // Without the server, nothing is known of the project's files.
  if (!backend.local || attachments.length === 0) return [];
  // A failed request is ignored, because the editor already reports a server that is down.
  const files = await backend.local.exports.attachments({ attachments }).catch(() => []);
  // A file that could not be read has a `cause` in place of its content.
  return files.flatMap((file) => ('cause' in file ? finding('ATTACHMENT_UNREADABLE', file) : []));
}

/** Reports the attached files that cannot be read, also those of called workflows, until the returned function is called. */
export function watchAttachments(): () => void {
  const reporter = createReporter('attachments');
  const check = (): Promise<void> => reporter.report(findUnreadable(allAttachments()));
  const stops = [
    useSettled.subscribe((now, before) => {
      if (now.workflow.attachments !== before.workflow.attachments) void check();
    }),
    useCalled.subscribe(check),
    nowAndOnFocus(check),
  ];
  return () => {
    for (const stop of stops) stop();
    reporter.clear();
  };
}
