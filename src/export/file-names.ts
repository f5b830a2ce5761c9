import type { Workflow } from '../workflow/document.ts';
import { staysInside } from '../workflow/values.ts';

// Agent Skills allow 64 characters. The rest is room for a number that distinguishes equal names.
const MAX_LENGTH = 58;
const RESERVED = /^(?:synced|con|prn|aux|nul|com\d|lpt\d)$/;

/** FNV-1a. It only has to keep names apart, the same way on every machine. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}

/**
 * A name for a skill, a command or an agent: `a-z0-9` and single hyphens. If characters are lost, a hash keeps it
 * distinct.
 */
export function slugOf(name: string, fallback: string, maxLength = MAX_LENGTH): string {
  const plain = name
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  const slug = plain.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  if (RESERVED.test(slug)) return `${slug}-${fallback}`;
  if (slug && slug.length <= maxLength && !/[^ -~\s\u2010-\u2027]/.test(plain)) return slug;
  return `${(slug || fallback).slice(0, maxLength - 8).replace(/-$/, '')}-${shortHash(name.normalize())}`;
}

/** The command that starts a workflow. No two of a project may share one. */
export const commandName = (workflowName: string): string => slugOf(workflowName, 'workflow');

const SKILL_PATH = /^[^/\\\p{Cc}]+\/skill\.md$/iu;
const COMMAND_PATH = /^[^\\\p{Cc}]+\.md$/u;

/** The file of an opened skill or command, from its target's folder. Undefined once the workflow is renamed. */
export function openedPathOf({ name, opened }: Pick<Workflow, 'name' | 'opened'>): string | undefined {
  if (!opened?.path || opened.name !== name || !staysInside(opened.path)) return undefined;
  const shape = opened.target === 'claude-command' ? COMMAND_PATH : SKILL_PATH;
  return shape.test(opened.path) ? opened.path : undefined;
}

/** The export runs as `/name`. */
export function exportNameOf(workflow: Pick<Workflow, 'name' | 'opened'>): string {
  const path = openedPathOf(workflow);
  if (!path) return commandName(workflow.name);
  const isCommand = workflow.opened?.target === 'claude-command';
  return isCommand ? path.replace(/\.md$/, '').replaceAll('/', ':') : path.slice(0, path.indexOf('/'));
}

/** All of a project's agents share one folder, so each is named after its workflow too. */
export const agentPrefix = (workflowName: string): string => `${slugOf(workflowName, 'workflow', 30)}-`;

export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
