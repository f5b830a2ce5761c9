import { useEffect, useState } from 'react';
import type { Reply, WorkflowSummary } from '../../server/contract.ts';
import { messageOf } from '../../workflow/errors.ts';
import { backend } from '../backend/backend.ts';
import { deleteDraft, draftsOf, type StoredDraft, useDraftChanges } from '../files/drafts.ts';
import { sameContent } from '../files/session.ts';

interface Overview {
  project: Reply<'GET workflows/project'>;
  workflows: WorkflowSummary[];
  templates: Reply<'GET templates'>;
  trash: Reply<'GET workflows/trash'>;
  drafts: StoredDraft[];
}

interface Loaded {
  overview?: Overview;
  failure?: string;
}

// A git checkout changes many files at once.
const DEBOUNCE_MS = 30;

async function load(): Promise<Overview> {
  const [project, workflows, templates, trash] = await Promise.all([
    backend.workflows.project(),
    backend.workflows.list(),
    backend.templates.list(),
    // A trash that cannot be read must not hide the workflows.
    backend.workflows.trash().catch(() => []),
  ]);
  return { project, workflows, templates, trash, drafts: await unsavedDrafts(project.root) };
}

/**
 * Returns the drafts that differ from their files, and deletes the rest. A draft can equal its file because a closing
 * tab stores a draft even when its last save succeeds.
 */
async function unsavedDrafts(root: string): Promise<StoredDraft[]> {
  const unsaved: StoredDraft[] = [];
  for (const draft of await draftsOf(root)) {
    const stored = await backend.workflows.open({ file: draft.file }).catch(() => undefined);
    if (stored && sameContent(stored.workflow, draft.workflow)) await deleteDraft(draft.id);
    else unsaved.push(draft);
  }
  return unsaved;
}

/** Loads the data of the home page, and keeps it up to date. */
export function useOverview(): Loaded {
  const [loaded, setLoaded] = useState<Loaded>({});

  useEffect(() => {
    let latestRequest = 0;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function reload(): Promise<void> {
      const request = ++latestRequest;
      const result: Loaded = await load().then(
        (overview) => ({ overview, failure: undefined }),
        (error: unknown) => ({ failure: messageOf(error) }),
      );
      // After a failure, the overview that was loaded earlier stays on the page.
      if (request === latestRequest) setLoaded((before) => ({ ...before, ...result }));
    }
    function reloadSoon(): void {
      clearTimeout(timer);
      timer = setTimeout(reload, DEBOUNCE_MS);
    }
    void reload();
    const stops = [backend.onChange('workflows', reloadSoon), useDraftChanges.subscribe(reloadSoon)];
    return () => {
      for (const stop of stops) stop();
      clearTimeout(timer);
    };
  }, []);

  return loaded;
}
