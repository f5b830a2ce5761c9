// The launch of a workflow that needs no agent.
import { randomUUID } from 'node:crypto';
import type { RunPlan } from '../../engine/plan.ts';
import { messageOf } from '../../workflow/errors.ts';
import { type RunStart, runWithoutAgent } from '../without-agent.ts';
import type { Launch, LaunchEntry, LaunchView } from './types.ts';

export function launchWithoutAgent(root: string, plan: RunPlan, start: RunStart, onChange: () => void): Launch {
  const stopper = new AbortController();
  const state: Omit<LaunchView, 'entries'> = { id: randomUUID(), hasAgent: false, phase: 'working', prompts: [] };
  const entries: LaunchEntry[] = [];

  async function work(): Promise<void> {
    try {
      await runWithoutAgent(root, plan, { ...start, signal: stopper.signal }, ({ id }) => {
        if (state.runId === id) return;
        state.runId = id;
        onChange();
      });
    } catch (error) {
      entries.push({ number: 1, type: 'notice', text: messageOf(error), isError: true });
    }
    state.phase = 'ended';
    onChange();
  }

  const ended = work();
  return {
    ended,
    view: (after = 0) => ({ ...state, entries: entries.filter(({ number }) => number > after) }),
    stop({ reason }) {
      stopper.abort(reason);
      return ended;
    },
  };
}
