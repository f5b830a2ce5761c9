import { expect, test } from 'vitest';
import { carryTrust } from '../../src/workflow/trust.ts';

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
