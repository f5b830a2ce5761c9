// Follows each template with an obedient scripted agent, in this build and in the release, and counts what that costs.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const REPO = join(import.meta.dirname, '..');
const RELEASE = '15c07c7';
/** As long as Claude Code's, since replies may repeat it. */
const SESSION = '00000000-0000-4000-8000-000000000000';
const MAX_REPORTS = 50;
/** The fields in which an author writes. Every other byte of a skill counts as Runsheet's. */
const AUTHORS_FIELDS =
  /^(?:instructions|prompt|label|description|taskDescription|questionText|condition|command|items|message)$/;

/** Builds the release from git, unless `RUNSHEET_RELEASE` names a built copy. */
function releaseFolder(project) {
  if (process.env.RUNSHEET_RELEASE) return process.env.RUNSHEET_RELEASE;
  const folder = join(project.root, 'release');
  mkdirSync(folder);
  const archive = execFileSync('git', ['archive', RELEASE], { cwd: REPO, maxBuffer: 2 ** 30 });
  execFileSync('tar', ['-x'], { cwd: folder, input: archive });
  execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: folder });
  execFileSync('npx', ['vite', 'build', '--mode', 'node'], { cwd: folder });
  return folder;
}

function authorsTexts(value, field = '') {
  if (typeof value === 'string') return AUTHORS_FIELDS.test(field) ? [value] : [];
  return Object.entries(value ?? {}).flatMap(([key, inner]) => authorsTexts(inner, key));
}

/** Claude Code gives the model only the body. Each of the author's texts is taken out of it once. */
function addedToSkill(skill, workflow) {
  let rest = skill.replace(/^---\n[\s\S]*?\n---\n/, '');
  for (const text of authorsTexts(workflow).toSorted((a, b) => b.length - a.length)) rest = rest.replace(text, '');
  return Buffer.byteLength(rest);
}

/** The arguments of the last report that a text dictates, without its quotes. */
function dictatedReport(text) {
  const line = [...text.matchAll(/runsheet (step \S+ .*)/g)].at(-1)?.[1];
  return line?.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'|'$/g, ''));
}

/** Makes the run's reports, always taking the first branch. Returns Runsheet's replies, and how many were to reports. */
function follow(runsheet, skill, workflow) {
  /** Claude Code sends each event to the skill's own hook, and to the `runsheet-hooks` plugin. */
  function hook(event, fields) {
    const input = JSON.stringify({ hook_event_name: event, session_id: SESSION, ...fields });
    const contexts = [['--workflow', workflow.name], ['--plugin']].map((caller) => {
      const answer = runsheet(['hook', event, '--protocol', '1', ...caller, '--json'], input);
      return (answer && JSON.parse(answer).hookSpecificOutput?.additionalContext) || '';
    });
    return contexts.join('');
  }
  const replies = [hook('UserPromptSubmit', { prompt: `/${workflow.name}` })];
  let reports = 0;
  let next = dictatedReport(/^runsheet step .* start\b.*/m.exec(skill)[0].replace(/\$\{\w+\}/, SESSION));
  while (next) {
    if (reports === MAX_REPORTS) throw new Error(`${workflow.name} does not end.`);
    const { questionText: question, options } = workflow.nodes.find(({ name }) => name === next[2]).data;
    let reply = '';
    if (question) {
      const answers = { [question]: options[0].label };
      const call = { tool_input: { questions: [{ question }] }, tool_response: { answers } };
      reply = hook('PostToolUse', { tool_name: 'AskUserQuestion', tool_use_id: next[2], ...call });
    }
    if (!reply) {
      const args = next.map((word) => (word === 'BRANCH' ? options[0].label : word));
      hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: `runsheet ${next.slice(0, 3).join(' ')}` } });
      reply = runsheet(args);
      reports++;
    }
    replies.push(reply);
    next = dictatedReport(reply);
  }
  const [{ status }] = JSON.parse(runsheet(['history', '--json']));
  if (status !== 'completed') throw new Error(`${workflow.name} ended as ${status}:\n${replies.join('\n')}`);
  return { reports, replies };
}

function costOf(project, label, build, id) {
  const { template, ...workflow } = JSON.parse(readFileSync(join(build, `public/templates/${id}.json`), 'utf8'));
  const folder = `${label}-${id}`;
  const cwd = join(project.root, folder);
  const file = `.runsheet/workflows/${id}.json`;
  const env = {
    ...project.env,
    CLAUDE_PID: String(process.pid),
    CLAUDE_PROJECT_DIR: cwd,
    CLAUDE_CODE_SESSION_ID: SESSION,
  };
  function runsheet(args, input = '') {
    const result = spawnSync('node', [join(build, 'dist/node/cli.js'), ...args], { cwd, env, input, encoding: 'utf8' });
    if (result.status !== 0) throw new Error(`runsheet ${args.join(' ')}: ${result.stderr}${result.stdout}`);
    return result.stdout;
  }
  project.write(`${folder}/${file}`, workflow);
  project.write(`${folder}/package.json`, { scripts: { test: 'exit 0' } });
  execFileSync('git', ['init', '-q'], { cwd, env });
  runsheet(['export', file]);
  const skill = project.read(`${folder}/.claude/skills/${id}/SKILL.md`);
  const inSkill = addedToSkill(skill, workflow);
  if (!skill.includes('runsheet step')) return { reports: 0, inSkill, inReplies: 0 };
  runsheet(['trust', file]);
  const { reports, replies } = follow(runsheet, skill, workflow);
  return { reports, inSkill, inReplies: Buffer.byteLength(replies.join('')) };
}

/** Records the totals, and prints a row for each template that both builds have. */
export function measureRunCost(project, record) {
  const builds = { now: REPO, release: releaseFolder(project) };
  const templates = readdirSync(join(builds.release, 'public/templates')).filter((name) => name.endsWith('.json'));
  const totals = { now: { reports: 0, bytes: 0, trackedBytes: 0 }, release: { reports: 0, bytes: 0, trackedBytes: 0 } };
  console.log('| Template | Reports | Added to the skill | In replies |\n| --- | --- | --- | --- |');
  for (const id of templates.map((name) => name.replace('.json', ''))) {
    const [now, release] = Object.entries(builds).map(([label, build]) => {
      const cost = costOf(project, label, build, id);
      totals[label].reports += cost.reports;
      totals[label].bytes += cost.inSkill + cost.inReplies;
      if (cost.reports > 0) totals[label].trackedBytes += cost.inSkill + cost.inReplies;
      return cost;
    });
    console.log(
      `| \`${id}\` | ${Object.keys(now)
        .map((key) => `${now[key]} / ${release[key]}`)
        .join(' | ')} |`,
    );
  }
  console.log();
  for (const [label, values] of Object.entries(totals)) record(`cost ${label}`, values);
}
