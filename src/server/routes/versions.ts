import { calledAt, conflictIn, workflowAt } from '../../operations/versions.ts';
import { commitsOf } from '../../project/git.ts';
import { restoreWithheld } from '../../project/withheld.ts';
import { locateWorkflow } from '../../project/workflows/open.ts';
import { type ServerContext, withQuery } from '../route.ts';

export function versionRoutes({ root, launchFile }: ServerContext) {
  const pathOf = (file: string): string => locateWorkflow(root, file, launchFile);
  return {
    /** `workflow` is undefined if the file did not exist at that revision. */
    'GET versions': withQuery(['file', 'from'], ({ file, from }) => {
      const workflow = workflowAt(pathOf(file), from);
      // The editor compares this with what it shows, where withheld secrets are back in their places.
      return {
        workflow: workflow && restoreWithheld(workflow),
        called: calledAt(root, workflow, from),
        commits: commitsOf(pathOf(file)),
      };
    }),
    'GET versions/conflict': withQuery(['file'], ({ file }) => ({ conflict: conflictIn(pathOf(file)) })),
  };
}
