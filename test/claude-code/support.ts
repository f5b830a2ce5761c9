// Runs a real Claude Code against a stand-in model that follows a script, so it needs no account and costs nothing.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { onTestFinished } from 'vitest';
import { CLI, createSandbox } from '../support/sandbox.ts';

export const CLAUDE = process.env.RUNSHEET_CLAUDE;
const SESSION = '6f1c2a34-0b5d-4e67-8a9b-0c1d2e3f4a5b';

/** A turn of the script is a tool call, or a text with which the model tries to end its turn. */
export const call = (name, input) => ({ name, input });
export const bash = (command) => call('Bash', { command });
/** The skill dictates the first report with the session's id, and the replies dictate the others without it. */
export const report = (words) => bash(`runsheet step sample${/^start\b/.test(words) ? `.${SESSION}` : ''} ${words}`);

function eventsFor(turn, number, model) {
  const isText = typeof turn === 'string';
  const block = isText
    ? { type: 'text', text: '' }
    : { type: 'tool_use', id: `call_${number}`, name: turn.name, input: {} };
  const delta = isText
    ? { type: 'text_delta', text: turn }
    : { type: 'input_json_delta', partial_json: JSON.stringify(turn.input) };
  // Each answer has a power of two, so a sum of tokens shows which answers are in it.
  const usage = { input_tokens: 10, output_tokens: 10, cache_read_input_tokens: 2 ** number };
  return Object.entries({
    message_start: {
      message: { id: `reply_${number}`, type: 'message', role: 'assistant', model, content: [], usage },
    },
    content_block_start: { index: 0, content_block: block },
    content_block_delta: { index: 0, delta },
    content_block_stop: { index: 0 },
    message_delta: { delta: { stop_reason: isText ? 'end_turn' : 'tool_use' }, usage },
    message_stop: {},
  });
}

/** `received` gets, for each turn, what was sent to the model since its last one. */
export async function startModel(script, received) {
  const app = new Hono().post('/v1/messages', async (context) => {
    const { messages, tools, model } = await context.req.json();
    // Claude Code also asks for such things as titles, and offers no tools then.
    const isTurn = tools?.length > 0;
    const scripted = (isTurn && script[received.length]) || 'Done.';
    // A session that Runsheet starts has an id of its own, which the skill's first report shows.
    const [, session = SESSION] = /runsheet step sample\.([\da-f-]{36})/.exec(JSON.stringify(messages)) ?? [];
    const turn = JSON.parse(JSON.stringify(scripted).replaceAll(SESSION, session));
    if (isTurn)
      received.push(JSON.stringify(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)));
    return streamSSE(context, async (stream) => {
      for (const [type, fields] of eventsFor(turn, received.length, model)) {
        await stream.writeSSE({ event: type, data: JSON.stringify({ type, ...fields }) });
      }
    });
  });
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A sandbox that Claude Code trusts, with `runsheet` on its PATH. */
export function claudeProject() {
  const project = createSandbox();
  onTestFinished(project.remove);
  symlinkSync(CLI, join(project.env.PATH, 'runsheet'));
  const settings = { projects: { [project.root]: { hasTrustDialogAccepted: true } } };
  writeFileSync(join(project.home, '.claude.json'), JSON.stringify(settings));
  return project;
}

/** Plays the script, and returns what the model was sent before each of its turns. */
export async function play(project, script, { prompt = '/sample', resume = false, allow = [] } = {}) {
  const received = [];
  const env = {
    ...project.env,
    // Claude Code's shell tool needs the usual programs.
    PATH: `${project.env.PATH}:/usr/bin:/bin`,
    ANTHROPIC_BASE_URL: await startModel(script, received),
    ANTHROPIC_API_KEY: 'none',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const args = ['-p', prompt, resume ? '--resume' : '--session-id', SESSION];
  if (allow.length > 0) args.push('--allowedTools', ...allow);
  const claude = spawn(CLAUDE, args, { cwd: project.root, env, stdio: ['ignore', 'ignore', 'pipe'], timeout: 110_000 });
  const [stderr, [code]] = await Promise.all([text(claude.stderr), once(claude, 'close')]);
  if (code !== 0) throw new Error(`Claude Code exited with ${code}: ${stderr}`);
  return received;
}
