import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportWorkflow, readWorkflow } from '../../../src/index.ts';
import { readAttachments } from '../../../src/project/attachments.ts';
import { readToConvert, sourceOnDisk } from '../../../src/project/skills.ts';

const { RUNSHEET_MARKDOWN: folder, RUNSHEET_CORPUS: corpus } = process.env;
const isStudioExport = (path) =>
  path.endsWith('.md') && readFileSync(join(folder, path), 'utf8').includes('Mermaid flowchart above');
const files = folder ? readdirSync(folder, { recursive: true }).filter(isStudioExport) : [];
const read = (path) => readToConvert(folder, sourceOnDisk(join(folder, path)), []);

/** What Studio says of every workflow, and the labels of its fields. */
const STUDIO_WORDS =
  /^(?:#{1,4} .*(?:Guide|Diagram|Instructions|Type|Tracking|Details|Nodes)$|#### \S+\(|Follow the Mermaid|- \*\*(?:Rectangle|Diamond)|.*highlight_group_node|\| ?[gG]roup|\|--|Ask the user and|This node |When executing this|If so, launch|Guidelines:|- (?:Single area|Multiple indep|Wait for all|Consolidate)|Claude Code should|<!-- MCP|@Sub-Agent|\*\*(?:Selection mode|Execution|Parallel|Validation|Scope|Skill Path|User Intent|Parameter Schema)|.*\(not set\)$|\*\*[\w ]+:\*\*$|- \*\*default)/;

/** Words alone, since a title, an option or a setting has other marks around it in our export. */
const wordsOf = (text) =>
  ` ${
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(' ') ?? ''
  } `;

describe.skipIf(!folder)('real exports of CC Workflow Studio', () => {
  test('there are some', () => {
    expect(files).not.toEqual([]);
  });

  test.each(files)('each line of %s reaches the new export', async (path) => {
    const { workflow } = await read(path);
    const exported = exportWorkflow(workflow, { attached: readAttachments(folder, workflow.attachments) });
    const text = exported.files.map((file) => file.text).join('\n');
    const source = readFileSync(join(folder, path), 'utf8').replaceAll('\r\n', '\n');
    const [, header = '', body] = /^(?:---\n(.*?)\n---\n)?(.*)$/s.exec(source);
    const isMissing = (line) => wordsOf(line).trim() && !wordsOf(text).includes(wordsOf(line));
    // False is the default, and the name becomes that of a command.
    expect(header.split('\n').filter((line) => !/: false$|^name:/.test(line) && isMissing(line))).toEqual([]);

    const lines = body.replace(/```mermaid.*?```/s, '').split('\n');
    const values = lines
      .filter((line) => !STUDIO_WORDS.test(line))
      .flatMap((line) =>
        line.replace(/^(?:- \*\*Prompt\*\*: skill|\*\*[\w ]+\*\*:)/, '').split(/\*\*: |" "|` \(.*?\): /),
      );
    // A server's own descriptions are exported only in part.
    const described = workflow.nodes
      .flatMap(({ data }) => [data.toolDescription, data.parameters?.map((one) => one.description)])
      .join('\n');
    expect(values.filter((value) => isMissing(value) && !described.includes(value.trim()))).toEqual([]);
  });

  const pairs = files.flatMap((path) => {
    const [, owner, name] = /^studio.([^\\/]+).commands.(.*)\.md$/.exec(path) ?? [];
    const revisions = ['', '-2'].map((suffix) => join(corpus ?? '', `${owner}-${name}${suffix}.json`));
    const json = revisions.findLast((one) => corpus && existsSync(one));
    return json ? [[path, json]] : [];
  });

  test.each(pairs)('%s has the steps and wires of its JSON', async (path, json) => {
    const id = (text) => text.replaceAll('-', '_');
    const shape = ({ nodes, connections }) => {
      const choices = new Map(nodes.map((node) => [node.id, node.data.options ?? node.data.branches]));
      const choice = ({ from, fromPort }) => choices.get(from)?.find((one) => one.id === fromPort)?.label;
      return [
        ...nodes.map((node) => `${id(node.id)} ${node.type} ${node.type === 'prompt' ? node.data.prompt.trim() : ''}`),
        ...connections.map((wire) => `${id(wire.from)} ${choice(wire)} ${id(wire.to)}`),
      ].sort();
    };
    expect(shape((await read(path)).workflow)).toEqual(shape(readWorkflow(readFileSync(json)).workflow));
  });
});
