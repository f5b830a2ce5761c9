import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { newId } from '../workflow/names.ts';
import { assertWorkflow } from '../workflow/shape.ts';

export interface ServerCommand {
  command: string;
  args: string[];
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
}

const FILES = import.meta.glob<string>('../../public/templates/*.json', {
  eager: true,
  query: '?raw',
  import: 'default',
});

export function listTemplates(): Template[] {
  const templates = Object.values(FILES).map((text): Template => {
    const { template, ...workflow }: { template: TemplateHeader } = JSON.parse(text);
    assertWorkflow(workflow);
    return { ...template, id: workflow.id, workflow };
  });
  return templates.sort((a, b) => (a.order ?? templates.length) - (b.order ?? templates.length));
}

export function findTemplate(id: string): Template {
  const template = listTemplates().find((other) => other.id === id);
  if (!template) throw new UserError('notFound', `There is no template "${id}". Reload the page.`);
  return template;
}

export function workflowFrom({ workflow }: Template): Workflow {
  const now = new Date().toISOString();
  return { ...workflow, id: newId('workflow'), createdAt: now, updatedAt: now };
}
