import { expect } from 'vitest';

/** What `send` gives when a stop is refused. */
export const blocked = (text = '') => ({
  code: 0,
  answer: { decision: 'block', reason: expect.stringContaining(text) },
});

/** What `send` gives when a tool call is refused. */
export const denied = (text = '') => ({
  code: 0,
  answer: {
    hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: expect.stringContaining(text) },
  },
});
