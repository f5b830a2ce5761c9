import { describe, expect, test } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { MAX_FILE_BYTES } from '../../src/workflow/limits.ts';
import { step, workflowOf } from '../support/workflows.ts';

const withPrompt = (prompt) => workflowOf('start>a a>end', [step('a', 'prompt', { prompt })]);
const workflow = withPrompt('調査 café 🙂 // not a comment, ]\n```json\n{"a": 1,}\n```\n<<<<<<< HEAD \\');
const text = serializeWorkflow(workflow);
const utf16 = (source) => Buffer.from(source, 'utf16le');

describe('files as people save them read like the clean one', () => {
  test.each([
    ['UTF-8 bytes', Buffer.from(text)],
    ['a BOM', Buffer.from(`\uFEFF${text}`)],
    ['a BOM in a string', `\uFEFF${text}`],
    ['UTF-16 LE', utf16(`\uFEFF${text}`)],
    ['UTF-16 BE', utf16(`\uFEFF${text}`).swap16()],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['trailing commas', text.replace(/(["\d\]}])(\n *[\]}])/g, '$1,$2')],
    ['no-break spaces', text.replace(/^ +/gm, (indent) => '\u00A0'.repeat(indent.length))],
    ['a fence', `\`\`\`json\n${text}\`\`\`\n`],
    ['a fence with CRLF', `\`\`\`json\n${text}\`\`\`\n`.replaceAll('\n', '\r\n')],
    ['a fence on one line', `\`\`\`json ${JSON.stringify(workflow)} \`\`\``],
    ['a fence that is never closed', `~~~\n${text}`],
    [
      'a chat answer',
      `Config:\n\`\`\`json\n{"a": 1}\n\`\`\`\nAnd the file:\n\`\`\`\`jsonc\n${text}\`\`\`\`\nEnjoy {it}!`,
    ],
  ])('%s', (_, source) => {
    expect(readWorkflow(source)).toEqual({ workflow, repairs: [], migrated: false, shellHooks: [] });
  });

  test.each([
    ['COMMENTS_IGNORED', `// it's "ours [[\n${text.replace('"nodes":', '/* the steps */ "nodes":')}`],
    ['UNWRAPPED', JSON.stringify(text)],
    ['UNWRAPPED', `[${text}]`],
    ['KEY_REPEATED', text.replace('"id":', '"id": "earlier", "id":')],
  ])('with a note: %s', (code, source) => {
    expect(readWorkflow(source)).toMatchObject({ workflow, repairs: [{ code }] });
  });

  test('a replacement character that the author wrote is text like any other', () => {
    const written = withPrompt('\uFFFD');
    expect(readWorkflow(Buffer.from(serializeWorkflow(written))).workflow).toEqual(written);
  });

  test('an integer too long for a number keeps its digits as text, and is reported', () => {
    const { workflow, repairs } = readWorkflow(text.replace('{', '{"channel": 1234567890123456789,'));
    expect(serializeWorkflow(workflow)).toContain('"channel": "1234567890123456789"');
    expect(repairs).toEqual([{ code: 'NUMBER_ROUNDED', message: expect.stringContaining('1234567890123456789') }]);
  });

  test.each([
    ['plain', ''],
    ['commented', '// note\n'],
  ])('a __proto__ key in a %s file stays data', (_, lead) => {
    const source = lead + text.replace('{', '{"__proto__": {"polluted": 1},');
    const result = readWorkflow(source.replace('"schemaVersion": "1.5.0",', '')).workflow;
    expect(serializeWorkflow(result)).toContain('"__proto__": {\n    "polluted": 1');
    expect(result.polluted).toBeUndefined();
  });
});

describe('a file that cannot be read says why', () => {
  const n8n = { nodes: [{ type: 'n8n-nodes-base.start', typeVersion: 1 }], connections: {} };
  const shiftJis = Buffer.from(serializeWorkflow(withPrompt('\x92\xb2\x8d\xb8\x82\xb7\x82\xe9')), 'latin1');
  const bytes = Buffer.from(text);

  test.each([
    [' \n', /empty/],
    ['{\n  "name": "x",\n  "nodes": [', /cut short.*line 3, column 13/],
    ['{\n  "name": "x', /cut short.*line 2/],
    [bytes.subarray(0, bytes.indexOf('調') + 1), /line \d+, column \d+ is not UTF-8/],
    ['{\n  "name": "x"\n  "nodes": []\n}', /line 3, column 3: a comma is missing/],
    ['Here:\n```json\n{\n  "nodes": [oops]\n}\n```', /line 4, column 13: "oops"/],
    ["{'nodes': []}", /line 1, column 2: .*double quotes/],
    ['{"nodes": [], "path": "C:\\Users"}', /lone backslash/],
    [`${text}${text}`, /more text follows/],
    ['{\n<<<<<<< HEAD\n"name": "a",\n=======\n"name": "b",\n>>>>>>> topic\n}', /merge conflict markers.*line 2/],
    [`<<<<<<< HEAD\n${text}=======\n${text}>>>>>>> topic\n`, /merge conflict markers.*line 1/],
    [shiftJis, /line \d+, column \d+ is not UTF-8/],
    [Buffer.from([0xff, 0xfe, 0, 0, 123, 0, 0, 0]), /UTF-32/],
    [Buffer.from('{\n  "name": "caf\xe9"}', 'latin1'), /line 2, column 15 is not UTF-8.*save it as UTF-8/],
    [utf16('\uFEFF{"name": "\uD83D"}'), /line 1, column 11 is not UTF-16LE/],
    [utf16('{"nodes": []}'), /UTF-16 with no byte-order mark/],
    [utf16('{"nodes": []}').swap16(), /UTF-16 with no byte-order mark/],
    [utf16('{"name": "café"}'), /UTF-16 with no byte-order mark/],
    ['{"name": "x"}', /no "nodes" list/],
    ['[1, 2]', /a JSON list/],
    [`[${text},${text}]`, /list of 2 workflows/],
    [JSON.stringify(n8n), /This is an n8n workflow/],
    ['{"data": {"nodes": [], "edges": []}}', /Langflow/],
    ['{"nodes": [{"data": {"inputAnchors": []}}], "edges": []}', /Flowise/],
    ['[{"id": "a", "wires": []}]', /Node-RED/],
    ['{"nodes": [{"type": "circle"}], "links": []}', /another program's graph/],
    ['{"mcpServers": {}}', /MCP server configuration/],
    ['policies:\n  - id: a\n', /Runsheet policy file/],
    ['/** A plugin */\nname: db\nhooks:\n  - id: a\n', /Nexus plugin manifest/],
    ['on: push\njobs:\n  test: {}\n', /GitHub Actions/],
    ['---\ndescription: Review\n---\n# Review', /skill or command/],
    ['<!DOCTYPE html><html>', /web page/],
    ['version https://git-lfs.github.com/spec/v1\n', /git lfs pull/],
    ['hello', /not JSON: at line 1, column 1/],
    [JSON.stringify({ ...workflow, schemaVersion: '1.10.0' }), /"1.10.0", is too new/],
    ['{"schemaVersion": 2, "steps": []}', /too new/],
  ])('%#: %s', (source, message) => {
    expect(() => readWorkflow(source)).toThrow(
      expect.objectContaining({ kind: 'invalid', message: expect.stringMatching(message) }),
    );
  });

  test('the message starts with the name of the file', () => {
    expect(() => readWorkflow('', { fileName: 'a.json' })).toThrow(/^a\.json: The file is empty/);
  });
});

describe('limits', () => {
  const nested = (levels) => text.replace('{', `{"deep": ${'['.repeat(levels - 1)}${']'.repeat(levels - 1)},`);
  const notes = (count) => Array.from({ length: count }, (_, index) => step(`n${index}`, 'note'));

  test('100 levels of nesting', () => {
    expect(readWorkflow(nested(100)).repairs).toEqual([]);
    for (const levels of [101, 1_000_000]) expect(() => readWorkflow(nested(levels))).toThrow(/100 levels of nesting/);
    expect(readWorkflow(serializeWorkflow(withPrompt('\\"['.repeat(200)))).repairs).toEqual([]);
  });

  test('10,000 nodes, sub-flows included', () => {
    const full = workflowOf('', notes(10_000));
    expect(readWorkflow(JSON.stringify(full)).workflow.nodes).toHaveLength(10_000);
    const subAgentFlows = [{ id: 'f', name: 'f', nodes: notes(1), connections: [] }];
    expect(() => readWorkflow(JSON.stringify({ ...full, subAgentFlows }))).toThrow(/10,001 nodes.*limit of 10,000/);
  });

  test('20 MB, counted in bytes', () => {
    expect(() => readWorkflow(new Uint8Array(MAX_FILE_BYTES + 1))).toThrow(/20 MB/);
    expect(() => readWorkflow('調'.repeat(MAX_FILE_BYTES / 2))).toThrow(/20 MB/);
  });
});
