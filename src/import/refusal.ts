import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES, MAX_NESTING, MAX_NODES } from '../workflow/limits.ts';
import { isRecord } from '../workflow/values.ts';
import type { Fields } from './report.ts';

export const refusal = (message: string): UserError => new UserError('invalid', message);

export const wrongFile = (format: string): UserError =>
  refusal(
    `This is ${format}, not a Runsheet workflow. Choose a file saved by Runsheet or CC Workflow Studio, or a Nexus phase workflow.`,
  );

export const TOO_LARGE = `The file is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MB.`;
export const SPLIT_WORKFLOW = 'Split the workflow into smaller ones.';
export const TOO_DEEP = `The file is over the limit of ${MAX_NESTING} levels of nesting`;

export function assertNodeCount(count: number): void {
  if (count <= MAX_NODES) return;
  const [found, limit] = [count, MAX_NODES].map((number) => number.toLocaleString('en-US'));
  throw refusal(`The workflow has ${found} nodes, which is over the limit of ${limit}. Split it into smaller ones.`);
}

/** `line 3, column 7`, as an editor counts them. */
export function placeOf(text: string, offset: number): string {
  const lineBreak = /\r\n?|\n/g;
  let line = 1;
  let lineStart = 0;
  while (lineBreak.test(text) && lineBreak.lastIndex <= offset) {
    line++;
    lineStart = lineBreak.lastIndex;
  }
  return `line ${line}, column ${offset - lineStart + 1}`;
}

export const MARKDOWN = 'markdown';

/** A text has the first format whose patterns all match. */
const FOREIGN_TEXTS: [format: string, ...patterns: RegExp[]][] = [
  ['a web page (HTML)', /^\s*<(?:!doctype html|html)/i],
  [MARKDOWN, /^---\r?\n/, /^description:/m, /\n---\r?\n/],
  ['a Runsheet policy file', /^(?:policies|required_after):/m],
  ['a Nexus plugin manifest (YAML)', /^name:/m, /^(?:hooks|mcp_server|mcp_tools):/m],
  ['a GitHub Actions workflow (YAML)', /^jobs:/m],
  ['a Dify app (YAML)', /^app:/m, /^kind: app/m],
  ['a Mermaid diagram', /^\s*(?:flowchart|graph) (?:TD|TB|LR|RL|BT)/],
  ['YAML', /^[a-z_]\w*:(?: |$)/m, /^ +(?:- )?\w+: /m, /^(?!\s*\{)/],
  [MARKDOWN, /^#{1,3} \S/],
];

/** A format shows near the start of a text, so the rest of a large file is not searched. */
const MAX_SEARCHED_LENGTH = 50_000;

/** Names the format of a text that is not a workflow, if it is recognised. */
export function foreignText(text: string): string | undefined {
  const head = text.slice(0, MAX_SEARCHED_LENGTH);
  for (const [format, ...patterns] of FOREIGN_TEXTS) {
    if (patterns.every((pattern) => pattern.test(head))) return format;
  }
  return undefined;
}

export const isLfsPointer = (text: string): boolean => text.startsWith('version https://git-lfs');

/** Throws an error that names the format if the text is clearly something other than JSON. */
export function refuseForeignText(text: string): void {
  if (isLfsPointer(text)) {
    throw refusal('This is a Git LFS pointer, not the workflow itself. Run git lfs pull.');
  }
  const mayBeBrokenJson = /^\s*[{[]/.test(text);
  if (mayBeBrokenJson) return;
  const format = foreignText(text);
  if (format === MARKDOWN) {
    throw refusal(
      'This is markdown, such as a skill or command, not a workflow file. Under a name that ends in .md, import it in the editor or convert it with runsheet migrate.',
    );
  }
  if (format) throw wrongFile(format);
}

const someRecord = (list: unknown, test: (item: Fields) => boolean): boolean =>
  Array.isArray(list) && list.some((item) => isRecord(item) && test(item));

function isN8nWorkflow({ nodes, connections }: Fields): boolean {
  // Both formats have `nodes` and `connections`. Our connections are a list, and n8n's are an object.
  if (Array.isArray(connections)) return false;
  const hasN8nType = ({ type }: Fields): boolean => typeof type === 'string' && type.includes('n8n');
  return someRecord(nodes, (node) => Boolean(node.typeVersion) || hasN8nType(node));
}

const FOREIGN_DOCUMENTS: [format: string, test: (value: Fields) => boolean][] = [
  ['an n8n workflow', isN8nWorkflow],
  ['a Langflow flow', ({ data }) => isRecord(data) && Array.isArray(data.nodes) && Array.isArray(data.edges)],
  ['a Flowise flow', ({ nodes }) => someRecord(nodes, ({ data }) => isRecord(data) && 'inputAnchors' in data)],
  ['a ComfyUI workflow', (value) => 'last_node_id' in value],
  ['an AWS Step Functions state machine', (value) => 'StartAt' in value],
  ['an MCP server configuration', (value) => 'mcpServers' in value || isRecord(value.servers)],
];

/** Names the format of another program's JSON document, if it is recognised. */
export function foreignDocument(value: unknown): string | undefined {
  if (someRecord(value, (item) => 'wires' in item)) return 'a Node-RED flow';
  if (!isRecord(value)) return undefined;
  const [format] = FOREIGN_DOCUMENTS.find(([, test]) => test(value)) ?? [];
  return format;
}
