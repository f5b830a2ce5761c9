// A stdio server for the faults that no real one shows. Its first argument names the fault of its start or tool list.
import { closeSync, existsSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const fault = process.argv[2];
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const tool = (name) => ({ name, inputSchema: { type: 'object' } });
const text = (value) => ({ content: [{ type: 'text', text: value }] });
const tools = ['pid', 'hang', 'crash', 'flood', 'large', 'grow', 'odd', 'refuse'].map(tool);
tools[4].inputSchema.properties = { megabytes: { type: 'number' } };
const roots = [];
let isInitialized = false;

writeFileSync(`${fault}.pid`, String(process.pid));
console.log('A log line on stdout');
if (fault === 'dies') {
  console.error(`Cannot log in with ${process.env.API_TOKEN}`);
  process.exit(3);
}
if (fault === 'stubborn') {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
}
if (fault === 'slow') {
  console.error('Still downloading');
  while (!existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 20));
}

function list(cursor) {
  if (fault === 'stuck') return { tools, nextCursor: 'again' };
  if (fault === 'pages') return { tools: [tool(`after-${cursor}`)], nextCursor: { undefined: '', '': 'two' }[cursor] };
  const engine = { enum: ['postgres', 'sqlite'] };
  if (fault === 'engines') return { tools: [{ name: 'use', inputSchema: { type: 'object', properties: { engine } } }] };
  if (fault !== 'malformed') return { tools };
  const odd = { name: 'odd', description: 7, inputSchema: {}, annotations: { readOnlyHint: 'yes', title: 'Odd' } };
  const brokenOutput = { ...tool('good'), outputSchema: { type: 'object', $ref: '#/nowhere' } };
  return { tools: [null, { name: 'text', inputSchema: { type: 'string' } }, brokenOutput, tool('good'), odd] };
}

function call({ name, arguments: args }, id) {
  if (fault === 'rooted') return text(roots.map((root) => root.name).join());
  if (name === 'use') return text(args.engine);
  if (fault === 'nameless') return send({ id: null, error: { code: -32700, message: 'Parse error' } }) && undefined;
  if (fault === 'nan') return console.log(`{"jsonrpc": "2.0", "id": ${id}, "result": {"content": NaN}}`);
  if (fault === 'null') return send({ id, result: null }) && undefined;
  if (fault === 'mute') return closeSync(1);
  if (fault === 'quits') process.exit(0);
  if (name === 'pid') return text(String(process.pid));
  if (name === 'large') return text('x'.repeat(args.megabytes * 1024 * 1024));
  if (name === 'odd') return { content: [{ type: 'hologram', depth: 3 }] };
  if (name === 'hang') writeFileSync('called', '');
  if (name === 'refuse') send({ id, error: { code: -32603, message: `Bad key ${process.env.API_TOKEN}` } });
  if (name === 'crash') process.stderr.write('Out of cheese\n', () => process.exit(7));
  if (name === 'flood') process.stderr.write(`${'noise\n'.repeat(2_000_000)}The last line\n`, () => process.exit(1));
  if (name === 'grow') {
    tools.push(tool('new'));
    send({ method: 'notifications/tools/list_changed' });
    return text('Grown');
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result: answer } = JSON.parse(line);
  isInitialized ||= method === 'initialize';
  if (fault === 'strict' && !isInitialized) process.exit(1);
  if (method === 'notifications/initialized' && fault === 'rooted') send({ id: 'root', method: 'roots/list' });
  if (id === 'root') setTimeout(() => roots.push(...answer.roots), 50);
  if (method === 'notifications/cancelled') writeFileSync('cancelled', '');
  if (fault === 'modern') {
    send({ id, error: { code: -32022, message: 'Unsupported protocol version', data: { supported: ['2099-01-01'] } } });
    continue;
  }
  if (method === 'tools/list' && fault === 'toolless') {
    send({ id, error: { code: -32601, message: 'Method not found' } });
    continue;
  }
  const result = {
    initialize: () => ({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'faulty', version: '1' },
    }),
    ping: () => ({}),
    'tools/list': () => list(params?.cursor),
    'tools/call': () => call(params, id),
  }[method]?.();
  if (result) send({ id, result });
}
