import { expect, test } from 'vitest';
import { carryCommandTrust, carryTrust } from '../../src/workflow/trust.ts';

const hook = (id, toolName, name = id) => ({
  id,
  name,
  when: { event: 'workflowStart' },
  action: { mode: 'detailed', serverId: 'notes', toolName, parameterValues: {} },
});

/** What is granted when only the earlier hooks that call `trusted` were allowed. */
async function granted(earlier, later) {
  const grants = [];
  await carryTrust(earlier, later, {
    check: async ({ mcpHooks }) => ({
      mcpHookIds: mcpHooks.filter(({ action }) => action.toolName !== 'trusted').map(({ id }) => id),
    }),
    grant: async ({ mcpHooks }) => grants.push(...mcpHooks),
  });
  return grants;
}

test('an edited MCP hook is granted as it now is, only if it was trusted as it was', async () => {
  const later = [hook('a', 'erase'), hook('b', 'erase')];
  expect(await granted([hook('a', 'trusted'), hook('b', 'other')], later)).toEqual([later[0]]);
});

test('a new MCP hook inherits nothing', async () => {
  expect(await granted([hook('a', 'trusted')], [hook('b', 'erase')])).toEqual([]);
});

test('a new name needs no new trust', async () => {
  expect(await granted([hook('a', 'trusted')], [hook('a', 'trusted', 'Renamed')])).toEqual([]);
});

test('a command is granted if the user wrote it from nothing, changed a trusted one, or renamed what it uses', async () => {
  const make = { command: 'make' };
  const steps = {
    typed: [{ command: '' }, make],
    changed: [{ command: 'trusted' }, make],
    foreign: [{ command: 'other' }, make],
    planted: [{ command: '', env: { BASH_ENV: 'x.sh' } }, make],
    pasted: [undefined, make],
    merged: [{ command: 'trusted' }, make],
    renamed: ['a', 'b'].map((name) => ({ command: 'trusted', env: { A: `{{inputs.${name}}}` } })),
  };
  const flow = (side) => ({
    nodes: Object.entries(steps).flatMap(([id, pair]) => (pair[side] ? { id, type: 'shell', data: pair[side] } : [])),
  });
  const grants = [];
  await carryCommandTrust(flow(0), flow(1), new Set(['typed', 'changed', 'foreign', 'planted', 'pasted']), {
    check: async ({ commands }) => ({ trusted: commands.map(({ command }) => command === 'trusted') }),
    grant: async ({ commands }) => grants.push(...commands),
  });
  expect(grants.map(({ id }) => id)).toEqual(['typed', 'changed', 'renamed']);
});
