import { expect, test } from 'vitest';
import { exportWorkflow } from '../../src/export/index.ts';
import { workflowOf } from '../support/workflows.ts';

const exportAs = (name, pluginName?) => () =>
  exportWorkflow(workflowOf('start>a a>end', [], { name }), { target: 'claude-plugin', pluginName });

// Claude Code refused to add a marketplace under each of these names, and accepted those of the next test.
test.each(['agent-skills', 'claude-code-plugins', 'healthcare', 'inline', 'claudeai-x', 'my-official-claude'])(
  'the reserved name %s is refused, whether it was given or is the name of the workflow',
  (name) => {
    expect(exportAs('sample', name)).toThrow('Claude Code reserves the name');
    expect(exportAs(name)).toThrow('Claude Code reserves the name');
    expect(exportAs(name, 'team-tools')).not.toThrow();
  },
);

test.each(['claude-tools', 'official-tools', 'github'])('the name %s is allowed', (name) => {
  expect(exportAs('sample', name)).not.toThrow();
});
