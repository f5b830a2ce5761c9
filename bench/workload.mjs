const choices = (key, field) =>
  ['Yes', 'No'].map((label) => ({ id: `${key}-${label}`, label, [field]: `The answer is "${label}"` }));

const DATA = {
  prompt: (n) => ({ prompt: `Read the failing check number ${n}, and say in three lines what it expects.` }),
  ifElse: (n) => ({ evaluationTarget: `{{steps.step-${n - 1}}}`, branches: choices('branch', 'condition') }),
  subAgent: (n) => ({
    description: `Trace failure ${n}`,
    agentDefinition: 'You trace failures to their cause.',
    prompt: `Find the change that broke check ${n}.`,
  }),
  askUserQuestion: (n) => ({ questionText: `Record cause ${n - 1}?`, options: choices('option', 'description') }),
  mcp: (n) => ({
    serverId: 'everything',
    mode: 'detailed',
    toolName: 'echo',
    toolDescription: 'Says a message back',
    parameters: [{ name: 'message', type: 'string', required: true }],
    parameterValues: { message: `cause ${n}` },
    validationStatus: 'valid',
  }),
};
const ROTATION = Object.keys(DATA);

/** `count` nodes on a square grid. Five kinds take turns, and a decision's second port skips a step. */
export function workloadOf(count) {
  const perRow = Math.ceil(Math.sqrt(count));
  const idOf = (n) => `step-${Math.min(n, count - 1)}`;
  const nodes = [];
  const connections = [];
  for (let n = 0; n < count; n++) {
    const type = { 0: 'start', [count - 1]: 'end' }[n] ?? ROTATION[(n - 1) % ROTATION.length];
    const data = DATA[type]?.(n) ?? {};
    const position = { x: 360 * (n % perRow), y: 270 * Math.floor(n / perRow) };
    nodes.push({ id: idOf(n), type, name: idOf(n), position, data });
    const ports = type === 'end' ? [] : (data.branches ?? data.options ?? [{ id: 'output' }]);
    for (const [skipped, { id }] of ports.entries()) {
      connections.push({ id: `${n}-${id}`, from: idOf(n), fromPort: id, to: idOf(n + 1 + skipped), toPort: 'input' });
    }
  }
  const name = `grid-${count}`;
  return { schemaVersion: '1.5.0', id: name, name, description: 'A grid', version: '1.0.0', nodes, connections };
}
