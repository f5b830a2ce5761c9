import { conflictIn, workflowAt } from '../../operations/versions.ts';
import { commitsOf } from '../../project/git.ts';
import { locateWorkflow } from '../../project/workflows/open.ts';
import { type ServerContext, withQuery } from '../route.ts';

export function versionRoutes({ root, launchFile }: ServerContext) {
  const pathOf = (file: string): string => locateWorkflow(root, file, launchFile);
  return {
    /** There is no workflow if it is newer than the revision. */
    'GET versions': withQuery(['file', 'from'], ({ file, from }) => ({
      workflow: workflowAt(pathOf(file), from),
      commits: commitsOf(pathOf(file)),
    })),
    'GET versions/conflict': withQuery(['file'], ({ file }) => ({ conflict: conflictIn(pathOf(file)) })),
  };
}
