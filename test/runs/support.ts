import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { realServer } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

export const FILE = '.runsheet/workflows/sample.json';

/** As Claude Code 2.1.358 sent them to a skill's hooks, with other paths and shorter texts. */
export const EVENTS = JSON.parse(readFileSync(join(import.meta.dirname, 'fixtures/events.json'), 'utf8'));

export const START = { event: 'workflowStart' };
export const END = { event: 'workflowEnd' };
export const before = (nodeId) => ({ event: 'beforeStep', nodeId });
export const after = (nodeId) => ({ event: 'afterStep', nodeId });

export function callHook(id, when, target, parameterValues, rest = {}) {
  const [serverId, toolName] = target.split(' ');
  const action = { serverId, mode: 'detailed', toolName, parameterValues };
  return { id, name: id, enabled: true, required: false, when, action, ...rest };
}

export const echoHook = (id, when, message = id, rest = {}) => callHook(id, when, 'everything echo', { message }, rest);

/** The agent is to call `get-sum`, as it does in the event `afterSum`. */
export function agentHook(id, when, rest = {}, description = 'Add one and two') {
  const action = { serverId: 'everything', mode: 'naturalLanguageParam', toolName: 'get-sum' };
  return {
    id,
    name: id,
    enabled: true,
    required: true,
    when,
    action: { ...action, naturalLanguageParamConfig: { description } },
    ...rest,
  };
}

export const hooked = (mcpHooks, wires = 'start>a a>b b>end', nodes = [], rest = {}) =>
  workflowOf(wires, nodes, { mcpHooks, tracking: true, ...rest });

export function realServers({ root }) {
  return {
    everything: realServer('everything'),
    files: realServer('filesystem', root),
    memory: { ...realServer('memory'), env: { MEMORY_FILE_PATH: join(root, 'memory.jsonl') } },
  };
}

/** Writes the workflow and the servers, trusts both, and exports. */
export async function install(project, workflow, mcpServers = realServers(project)) {
  project.write('.mcp.json', { mcpServers });
  project.write(FILE, workflow);
  for (const args of [
    ['trust', FILE, ...Object.keys(mcpServers)],
    ['export', FILE],
  ]) {
    const { code, stderr } = await project.run(args);
    if (code !== 0) throw new Error(stderr);
  }
}

/** The arguments with which the exported skill calls Runsheet for an event. */
function hookArguments(project, eventName) {
  const [, frontmatter] = project.read('.claude/skills/sample/SKILL.md').split(/^---$/m);
  const [{ command }] = parse(frontmatter).hooks[eventName][0].hooks;
  return command
    .replace(/; exit 0$/, '')
    .split(' ')
    .slice(1);
}

/** Plays Claude Code's part in one session, through the built command. */
export function sessionOf(project, session = 'one') {
  async function send(recorded, changes = {}) {
    const event = { ...EVENTS[recorded], session_id: session, cwd: project.root, ...changes };
    const args = hookArguments(project, event.hook_event_name);
    const result = await project.run(args, { input: JSON.stringify(event) });
    return { ...result, answer: result.stdout ? JSON.parse(result.stdout) : undefined };
  }
  const step = (...args) => project.run(['step', `sample.${session}`, ...args]);
  return {
    send,
    step,
    prompt: (prompt) => send('taskNotification', { prompt }),
    /** Reports steps that must be taken, each given as its arguments with spaces between. */
    async walk(...reports) {
      for (const report of reports) {
        const { code, stdout, stderr } = await step(...report.split(' '));
        if (code !== 0) throw new Error(`${report}: ${stderr}${stdout}`);
      }
    },
  };
}

export const historyOf = async (project) => JSON.parse((await project.run(['history', '--json'])).stdout);
export const latestRun = async (project) => (await historyOf(project))[0];
export const outcomesOf = ({ hooks }) => hooks.map(({ name, status }) => `${name} ${status}`);
export const SILENT = { code: 0, stdout: '', stderr: '', answer: undefined };
