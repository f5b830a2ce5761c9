import { fromMarkdown } from 'mdast-util-from-markdown';
import { parse } from 'yaml';
import { exportWorkflow } from '../../src/export/index.ts';
import { withTool } from '../../src/workflow/mcp/tools.ts';
import { step, workflowOf } from '../support/workflows.ts';

export const READER = {
  name: 'get-sum',
  description: 'Adds two numbers',
  annotations: { readOnlyHint: true },
  inputSchema: {
    type: 'object',
    properties: { a: { type: 'number', description: 'First' }, b: { type: 'number' } },
    required: ['a'],
  },
};
export const WRITER = { name: 'save', description: 'Saves a note', inputSchema: { type: 'object' } };

export const detailed = (name, tool, parameterValues, rest = {}) =>
  step(name, 'mcp', withTool({ serverId: 'calc', validationStatus: 'valid', parameterValues, ...rest }, tool));

export const described = (name, tool, description, rest = {}) =>
  detailed(name, tool, {}, { mode: 'naturalLanguageParam', naturalLanguageParamConfig: { description }, ...rest });

export const delegated = (name, availableTools, taskDescription, rest = {}) =>
  step(name, 'mcp', {
    serverId: 'calc',
    mode: 'fullNaturalLanguage',
    fullNaturalLanguageConfig: { taskDescription, availableTools },
    ...rest,
  });

/** Start, these steps in a row, and an end. */
export function chain(nodes, rest = {}) {
  const ids = ['start', ...nodes.map(({ id }) => id), 'end'];
  const wires = ids.slice(1).map((id, index) => `${ids[index]}>${id}`);
  return workflowOf(wires.join(' '), nodes, rest);
}

export const withoutDiagram = (files) => files.filter(({ path }) => !path.endsWith('/README.md'));

export function exported(workflow, options) {
  const result = exportWorkflow(workflow, options);
  if (result.files.length === 0) throw new Error(JSON.stringify(result.validation));
  return { ...result, entry: result.files[0].text, codes: result.problems.map(({ code }) => code) };
}

/** Splits as Claude Code does: at the first `---`, wherever it is. */
export function readMarkdown(text) {
  const [head = '', yaml] = /^---\n([\s\S]*?)---\n/.exec(text) ?? [];
  const body = text.slice(head.length);
  return { frontmatter: yaml && parse(yaml), body, blocks: fromMarkdown(body).children };
}

export const plainText = (node) => node.value ?? node.children?.map(plainText).join('') ?? '';

/** The blocks under each step's heading. A heading that has no title gives the name as the title. */
export function readSteps(text) {
  const steps = [];
  let current = null;
  for (const block of readMarkdown(text).blocks) {
    if (block.type !== 'heading') current?.blocks.push(block);
    else {
      const [, name, title = name] = (block.depth === 3 && /^([\w-]+)(?:: (.*))?$/s.exec(plainText(block))) || [];
      current = name ? { name, title, blocks: [] } : null;
      if (current) steps.push(current);
    }
  }
  return steps;
}

/** What Claude Code 2.1 acts on when it loads a skill, the arguments being empty. */
export function triggersIn(body) {
  const triggers = [/!`/g, /```!/g, /\$\{CLAUDE_/g, /(?:(?<!\\)|(?<=\\\\))\$\d/g];
  const substituted = body.replace(/(?<!\\)\$ARGUMENTS/g, '');
  return triggers.flatMap((trigger) => substituted.match(trigger) ?? []);
}

export const authorOnlyTriggersIn = (body) =>
  body.match(/(?:^|[\s。、？！])@\S|(?:(?<!\\)|(?<=\\\\))\$ARGUMENTS/g) ?? [];
