import { emptyAction } from '../../src/workflow/mcp/action.ts';
import { withTool } from '../../src/workflow/mcp/tools.ts';
import { step, workflowOf } from '../../test/support/workflows.ts';
import { expect, expectAccessible } from './fixtures.ts';

export const wizard = (page) => page.getByRole('dialog').filter({ has: page.getByRole('list', { name: 'Pages' }) });
export const button = (owner, name) => owner.getByRole('button', { name, exact: true });
export const radio = (owner, name) => owner.getByRole('radio', { name, exact: true });
export const textbox = (owner, name) => owner.getByRole('textbox', { name, exact: true });

/** Picks an option on the wizard's present page, and continues to the next. */
export async function choose(page, name) {
  await radio(wizard(page), name).check();
  await button(wizard(page), 'Next').click();
}

export async function finish(page) {
  await button(wizard(page), 'Finish').click();
  await expect(wizard(page)).toBeHidden();
}

/** Checks the screen in both themes. */
export async function expectAccessibleInBothThemes(page) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    await expectAccessible(page);
  }
}

export async function defineTrusted(project, mcpServers) {
  project.write('.mcp.json', { mcpServers });
  expect((await project.run(['trust', ...Object.keys(mcpServers)])).code).toBe(0);
}

/** A detailed action with the snapshot of a tool. */
export const actionOf = (serverId, tool, parameterValues = {}) => ({
  ...withTool({ ...emptyAction(), serverId }, tool),
  parameterValues,
});

/** The tools of a trusted server, by name. */
export async function liveTools(project, server) {
  const tools = JSON.parse((await project.run(['tools', server, '--json', '--timeout', '60'])).stdout);
  return Object.fromEntries(tools.map((tool) => [tool.name, tool]));
}

/** Start, an MCP step for each action, and end. */
export function chainOf(actions, rest = {}) {
  const names = ['start', ...Object.keys(actions), 'end'];
  const wires = names.slice(1).map((name, index) => `${names[index]}>${name}`);
  const steps = Object.entries(actions).map(([name, action]) =>
    step(name, 'mcp', { validationStatus: 'valid', ...action }),
  );
  return workflowOf(wires.join(' '), steps, rest);
}
