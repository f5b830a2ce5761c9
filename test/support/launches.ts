// A workflow with a question and a gate, and a client for the routes that run it.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { FILE } from '../runs/support.ts';
import { command } from './audit.ts';
import { step, workflowOf } from './workflows.ts';

const options = ['Yes', 'No'].map((label) => ({ id: label.toLowerCase(), label }));

/** After `work`, the question `ship` leads to the gate, which passes once the file `fixed` exists. */
export const shipping = () =>
  workflowOf('start>work work>ship ship.yes>gate ship.no>end gate>end', [
    step('ship', 'askUserQuestion', { questionText: 'Ship it?', options }),
    command('gate', { command: 'test -e fixed', required: true, recheck: true }),
  ]);

export async function writeTrusted(project, workflow) {
  project.write(FILE, workflow);
  await project.run(['trust', FILE]);
}

/** Starts the built editor's server. Its methods are about the workflow in `FILE`. */
export async function serveEditor(project) {
  const server = project.start(['--port', '0', '--no-open']);
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.kill();
    await exited;
  });
  server.stderr.resume();
  const [line] = await once(createInterface({ input: server.stdout }), 'line');
  const url = new URL(line);
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };

  async function request(path, body) {
    const init = body && { method: 'POST', body: JSON.stringify({ file: FILE, ...body }) };
    const response = await fetch(new URL(`/api/${path}`, url), { headers, ...init });
    const reply = await response.json();
    if (!response.ok) throw Object.assign(new Error(reply.message), reply);
    return reply;
  }
  const read = async (query) => (await request(`launches?${new URLSearchParams({ file: FILE, ...query })}`)).launch;

  /** Waits until the launch matches, and returns it. */
  async function until(expected, query) {
    await expect.poll(() => read(query), { timeout: 60_000, interval: 100 }).toMatchObject(expected);
    return read(query);
  }

  return {
    server,
    exited,
    request,
    read,
    until,
    start: (workflow, rest) => request('launches/start', { workflow, inputs: {}, ...rest }),
    async answer(answer) {
      const [prompt] = (await until({ phase: 'asking' })).prompts;
      await request('launches/answer', { promptId: prompt.id, answer });
      return prompt;
    },
  };
}
