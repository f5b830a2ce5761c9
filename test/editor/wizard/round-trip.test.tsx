// @vitest-environment jsdom
import { join } from 'node:path';
import { cleanup, fireEvent } from '@testing-library/react';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { readWorkflow } from '../../../src/import/index.ts';
import { serializeWorkflow } from '../../../src/workflow/document.ts';
import { callOf } from '../../../src/workflow/hooks.ts';
import { checkArguments } from '../../../src/workflow/mcp/arguments/check.ts';
import { asText, fillArguments } from '../../../src/workflow/mcp/arguments/fill.ts';
import { checkValues } from '../../../src/workflow/mcp/arguments/problems.ts';
import { chain, detailed } from '../../export/support.ts';
import { PATIENCE, useProject } from '../../mcp/support/project.ts';
import { realServer } from '../../support/sandbox.ts';
import { enter, fillEverything, recordedTools, showForm, useStillTime } from './support.tsx';

// The form is drawn thousands of times, and its icons and React's stack for each element were much of the cost.
vi.mock('lucide-react', async (original) =>
  Object.fromEntries(Object.keys(await original()).map((name) => [name, () => null])),
);
Error.stackTraceLimit = 3;

useStillTime();
const project = useProject();

const TEXTS = [
  '12345',
  'true',
  'null',
  '{"a": 1}',
  '[1]',
  ' two\nlines ',
  'C:\\new "x" $1',
  '0.5',
  '-3',
  '日本',
  '007',
];

/** What `other` holds in the places where `value` holds something `wanted`. */
function counterpart(value, other, wanted) {
  if (typeof value !== 'object' || value === null) return wanted(value) ? [other] : [];
  return Object.keys(value).flatMap((key) => counterpart(value[key], other?.[key], wanted));
}

/** Swaps some fields for variables. Gives their values as an agent reports them, which is as text. */
function swapForVariables(form, random) {
  const inputs = {};
  for (const button of document.querySelectorAll('[aria-label^="Use a variable"]')) {
    const field = button.parentElement.parentElement;
    const kind = field.querySelector(':scope > div > [data-shape]')?.selectedOptions[0].text;
    // A variable is text in any JSON, and would not stand for the same value.
    const isAnyJson = (kind ?? field.querySelector('label, legend').textContent).includes('any JSON');
    const holdsVariable = field.querySelector('[aria-pressed=true]') || field.textContent.includes('{{inputs.');
    if (!button.isConnected || isAnyJson || holdsVariable || random(3) > 0) continue;
    const [before, name] = [form.values, `v${Object.keys(inputs).length}`];
    fireEvent.click(button);
    enter(field.querySelector('textarea'), `{{inputs.${name}}}`);
    const [literal] = counterpart(form.values, before, (value) => new RegExp(`inputs\\.${name}\\b`).test(value));
    inputs[name] = literal;
  }
  return inputs;
}

async function realTools() {
  const servers = {
    everything: realServer('everything'),
    files: realServer('filesystem', '.'),
    memory: realServer('memory'),
  };
  project.define(servers);
  const lists = await Promise.all(Object.keys(servers).map((name) => project.hub.tools(name, PATIENCE)));
  return lists.flatMap(({ tools }) => tools);
}

test('what the form holds is what a server receives, also after save and reload', { timeout: 600_000 }, async () => {
  vi.useRealTimers();
  const listed = recordedTools.length > 0 ? recordedTools : await realTools();
  const tools = listed.map(({ name, inputSchema }, index) => ({ name: `${index}-${name}`, inputSchema }));
  expect(tools.length).toBeGreaterThan(30);
  project.write('tools.json', tools);
  const args = [join(import.meta.dirname, '../../mcp/support/mirror-server.mjs'), join(project.root, 'tools.json')];
  project.define({ mirror: { command: process.execPath, args } });
  const numbers = fc.sample(fc.infiniteStream(fc.nat()), { seed: 14, numRuns: 1 })[0];
  const random = (below) => numbers.next().value % below;
  let swapped = 0;

  for (const tool of tools) {
    vi.useFakeTimers();
    const form = showForm(tool.inputSchema);
    fillEverything(random, () => [TEXTS[random(TEXTS.length)]]);
    const meant = form.values;
    const inputs = swapForVariables(form, random);
    swapped += Object.keys(inputs).length;
    expect(form.obstacle, tool.name).toBeUndefined();
    const file = serializeWorkflow(chain([detailed('call', tool, form.values)]));
    cleanup();

    const action = readWorkflow(file).workflow.nodes.find(({ name }) => name === 'call').data;
    expect([...checkValues(action, checkArguments)], tool.name).toEqual([]);
    expect(showForm(action.inputSchema, action.parameterValues).obstacle, tool.name).toBeUndefined();
    cleanup();
    vi.useRealTimers();
    const sent = fillArguments(callOf(action).arguments, ({ name }) => asText(inputs[name]), tool.inputSchema);
    expect(checkArguments(tool.inputSchema, sent, false), tool.name).toEqual([]);
    const { content, structuredContent } = await project.hub.call('mirror', tool.name, sent, PATIENCE);
    expect(JSON.parse(content[0].text).params.arguments, tool.name).toStrictEqual(meant);
    expect(structuredContent).toEqual({ id: '1234567890123456789' });
  }
  expect(swapped).toBeGreaterThan(10);
});
