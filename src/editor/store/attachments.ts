import { finding } from '../../workflow/problem.ts';
import { backend } from '../backend/backend.ts';
import { nowAndOnFocus } from '../backend/timing.ts';
import { useCalled } from './called.ts';
import { reportProblems } from './problems.ts';
import { useSettled } from './settled.ts';

/** Reports the attached files that cannot be read, also those of called workflows, until the returned function is called. */
export function watchAttachments(): () => void {
  let latest: object | undefined;

  async function check(): Promise<void> {
    const workflows = [useSettled.getState().workflow, ...Object.values(useCalled.getState())];
    const request = { attachments: workflows.flatMap((one) => ('nodes' in one && one.attachments) || []) };
    latest = request;
    // Without the server, nothing is known of the project's files.
    const files =
      request.attachments.length > 0 ? await backend.local?.exports.attachments(request).catch(() => []) : [];
    if (latest !== request) return;
    const unread = (files ?? []).flatMap((file) => ('cause' in file ? finding('ATTACHMENT_UNREADABLE', file) : []));
    reportProblems('attachments', unread);
  }

  const stops = [
    useSettled.subscribe((now, before) => now.workflow.attachments !== before.workflow.attachments && void check()),
    useCalled.subscribe(check),
    nowAndOnFocus(check),
  ];
  return () => {
    for (const stop of stops) stop();
    latest = undefined;
    reportProblems('attachments', []);
  };
}
