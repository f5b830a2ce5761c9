import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { injectPolicy } from '../operations/inject.ts';
import { addedStepsInWords } from '../policy/add-phase.ts';
import { isDropped, type Review } from '../policy/review.ts';
import type { Workflow } from '../workflow/document.ts';
import { unlessEmpty } from '../workflow/values.ts';
import { FileArgument, openForChange, openListed, RevisionArgument, saveChange } from './stored.ts';
import { problemsView, reply, writeHints } from './views.ts';

/** The review of the policies as an agent sees it, without the ids of steps. */
function reviewView(workflow: Workflow, review: Review): object {
  const hooks = review.hooks.filter((hook) => !isDropped(hook)).map(({ nodeIds, ...hook }) => hook);
  const missingPhases = review.questions
    .filter(({ answered }) => !answered)
    .map(({ phase, steps }) => ({ phase, possibleSteps: steps.map(({ name }) => name) }));
  const reviewProblems = problemsView(workflow, review.problems).problems;
  return { analysis: review.analysis, hooks, missingPhases, reviewProblems };
}

export function registerPolicyTool(server: McpServer, root: string): void {
  server.registerTool(
    'inject_policies',
    {
      description:
        "Works out the checks that the project's policies demand for a task. With a revision it adds them as hooks; without one it only shows them.",
      inputSchema: {
        file: FileArgument,
        task: z.string().describe('What the workflow will be used for'),
        revision: RevisionArgument.optional(),
        skipOptional: z.boolean().optional(),
        place: z.record(z.string(), z.string()).optional().describe('For a phase that is missing: the step to use'),
        addPhases: z.boolean().optional().describe('Adds missing phases as new steps'),
      },
      annotations: writeHints({ destructiveHint: false, idempotentHint: true }),
    },
    async ({ file, task, revision, skipOptional, place, addPhases }) => {
      const stored = revision === undefined ? openListed(root, file) : openForChange(root, file, revision);
      const { review, workflow } = injectPolicy(root, stored.workflow, task, {
        skipOptional,
        steps: place,
        // The option takes `true` or a list of phases, but not `false`.
        addPhases: addPhases ? true : undefined,
      });
      const applied = revision !== undefined && workflow !== stored.workflow;
      const sideEffects = applied ? addedStepsInWords(stored.workflow, workflow) : [];
      // When given the stored workflow, this writes nothing, and only returns its revision and problems.
      const saved = await saveChange(root, stored, applied ? workflow : stored.workflow);
      return reply({ ...saved, applied, sideEffects: unlessEmpty(sideEffects), ...reviewView(workflow, review) });
    },
  );
}
