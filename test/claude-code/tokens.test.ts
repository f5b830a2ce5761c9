// The tokens of each step, from the transcript of a real Claude Code. This runs only with RUNSHEET_CLAUDE.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hooked, install, latestRun } from '../runs/support.ts';
import { bash, CLAUDE, call, claudeProject, play, report } from './support.ts';

/** Claude Code's own count for the session, which it writes as the session ends. */
function ownTotal({ home }) {
  const projects = join(home, '.claude/projects');
  const file = readdirSync(projects, { recursive: true }).find((path) => /^[^/]+\/[^/]+\.jsonl$/.test(path));
  const rows = readFileSync(join(projects, file), 'utf8').trim().split('\n').map(JSON.parse);
  const [[model, usage]] = Object.entries(rows.findLast(({ type }) => type === 'cost-state').modelUsage);
  const { inputTokens: input, outputTokens: output } = usage;
  const tokens = { input, output, cacheRead: usage.cacheReadInputTokens, cacheWrite: usage.cacheCreationInputTokens };
  return { model, tokens };
}

describe.runIf(CLAUDE)('in Claude Code', () => {
  it('the tokens of the steps, with those of a sub-agent, add up to its own total', async () => {
    const project = claudeProject();
    await install(project, hooked([]), {});
    const task = { description: 'Look', prompt: 'Look', subagent_type: 'general-purpose', run_in_background: false };
    const inSubAgent = [bash('echo inside'), 'Looked.'];
    const script = [report('start'), bash('echo a'), report('a'), call('Agent', task), ...inSubAgent, report('b')];
    await play(project, script);

    const { model, tokens } = ownTotal(project);
    expect(await latestRun(project)).toMatchObject({ status: 'completed', model });
    const [{ revisions }] = JSON.parse((await project.run(['history', '--summary', '--json'])).stdout);
    const [{ steps, otherTokens, tokens: total }] = revisions;
    expect(total).toEqual(tokens);
    expect(steps.map((step) => step.tokens.cacheRead)).toEqual([2, 4 + 8, 16 + 32 + 64 + 128]);
    expect(otherTokens.cacheRead).toBe(256);
  });
});
