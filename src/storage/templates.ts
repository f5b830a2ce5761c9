import { phasedFlowOf } from '../policy/phases.ts';
import { type CalledWorkflows, collectCalled } from '../workflow/calls/called.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import type { Problem } from '../workflow/problem.ts';
import { outlineOf, type WorkflowOutline } from './outline.ts';

export interface ServerCommand {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** The `template` field of a file in `public/templates/`. The rest of that file is the workflow. */
interface TemplateHeader {
  title: string;
  summary: string;
  /** Its place on the first screen. Without one it comes last. */
  order?: number;
  /** Entries for `.mcp.json` that work with no account or key. */
  servers?: Record<string, ServerCommand>;
}

export interface Template extends TemplateHeader {
  id: string;
  workflow: Workflow;
  /** The text of the scenario file beside it. */
  scenarios: string;
  /** The workflows that it calls, from `public/templates/called/`. */
  called: CalledWorkflows;
}

const FILES = import.meta.glob<string>('../../public/templates/*.{json,yml}', {
  eager: true,
  query: '?raw',
  import: 'default',
});

const CALLED_FILES = import.meta.glob<string>('../../public/templates/called/*.{json,yml}', {
  eager: true,
  query: '?raw',
  import: 'default',
});

const calledFile = (name: string): string | undefined => CALLED_FILES[`../../public/templates/called/${name}`];

/** The text of the scenario file of a workflow that a template calls. */
export const scenariosOfCalled = (name: string): string => calledFile(`${name}.yml`) ?? '';

/** For a missing file it returns `{}`, which is how `CalledWorkflows` records one. */
function readCalled(name: string): CalledWorkflows[string] {
  const json = calledFile(`${name}.json`);
  return json === undefined ? {} : JSON.parse(json);
}

function parseTemplate(path: string, json: string): Template {
  const { template: header, ...workflow }: Workflow & { template: TemplateHeader } = JSON.parse(json);
  const called = collectCalled(workflow, readCalled);
  const scenarioPath = path.replace(/json$/, 'yml');
  return { ...header, id: workflow.id, workflow, called, scenarios: FILES[scenarioPath] ?? '' };
}

export function listTemplates(): Template[] {
  const jsonFiles = Object.entries(FILES).filter(([path]) => path.endsWith('.json'));
  const templates = jsonFiles.map(([path, json]) => parseTemplate(path, json));
  const lastPlace = templates.length;
  return templates.sort((a, b) => (a.order ?? lastPlace) - (b.order ?? lastPlace));
}

export function findTemplate(id: string): Template {
  const templates = listTemplates();
  const template = templates.find((other) => other.id === id);
  if (template) return template;
  const ids = templates.map((other) => other.id).join(', ');
  throw new UserError('notFound', `There is no template "${id}". Choose from: ${ids}.`);
}

export interface TemplateSummary {
  id: string;
  title: string;
  summary: string;
  outline: WorkflowOutline;
  bringsServer: boolean;
  /** In running order. Policies attach their hooks to these. */
  phases: string[];
  /** What using the template adds to `.mcp.json`. It grants no trust. */
  missingServers: { name: string; command: string }[];
}

/** `missingServers` is left empty, because only a caller that can read the project's servers can fill it in. */
export function summaryOf({ id, title, summary, servers, workflow }: Template, problems: Problem[]): TemplateSummary {
  return {
    id,
    title,
    summary,
    outline: outlineOf(workflow, problems),
    phases: [...phasedFlowOf(workflow).phases.keys()],
    bringsServer: servers !== undefined,
    missingServers: [],
  };
}
