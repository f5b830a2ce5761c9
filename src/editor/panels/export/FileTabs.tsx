import { Tabs } from 'radix-ui';
import { type ReactNode, useEffect, useRef } from 'react';
import { useView } from '../../store/view.ts';
import { LINE_STYLES } from './chunks.ts';
import styles from './ExportPanel.module.css';
import type { PreviewFile } from './preview.ts';
import { type LineRange, Source } from './Source.tsx';

const SPACE_ABOVE_STEP = 12;

interface FileTabsProps {
  files: PreviewFile[];
  shown: PreviewFile;
  onShow(path: string): void;
}

/** The lines of a step in a file, from its heading to the next heading or the end of the file. */
function linesOfStep(file: PreviewFile, nodeId: string | undefined, flowId: string | undefined): LineRange | undefined {
  const from = file.steps.find((step) => step.nodeId === nodeId && step.flowId === flowId)?.line;
  if (from === undefined) return undefined;
  // `styleByLine` has one character for each line, so an index in this string is a line of the file.
  const styleByLine = file.chunks.map((chunk) => chunk.styleByLine).join('');
  const nextHeading = styleByLine.indexOf(LINE_STYLES.heading, from + 1);
  if (nextHeading < 0) return { from, to: styleByLine.length };
  const blankLineBeforeHeading = nextHeading - 1;
  return { from, to: blankLineBeforeHeading };
}

function scrollToTabAndStep(root: HTMLElement): void {
  const selectedTab = root.querySelector('[aria-selected="true"]');
  selectedTab?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  const stepHeading = root.querySelector<HTMLElement>('[aria-current="step"]');
  stepHeading?.closest('[role="tabpanel"]')?.scrollTo({ top: stepHeading.offsetTop - SPACE_ABOVE_STEP });
}

function noteOnFile({ copy, tokens }: PreviewFile): string {
  if (!copy) return `about ${tokens.toLocaleString('en')} tokens`;
  return copy.executable ? `executable copy of ${copy.source}` : `copy of ${copy.source}`;
}

export function FileTabs({ files, shown, onShow }: FileTabsProps): ReactNode {
  const nodeId = useView(({ selectedNodes }) => (selectedNodes.size === 1 ? [...selectedNodes][0] : undefined));
  const flowId = useView((view) => view.flowId);
  const root = useRef<HTMLDivElement>(null);
  const holdsStep = (file: PreviewFile): boolean =>
    file.steps.some((step) => step.nodeId === nodeId && step.flowId === flowId);
  // A long workflow's export lists a step in its outline, and gives the full text in a later file. Show that one.
  const pathOfStep = files.findLast(holdsStep)?.path;

  // `nodeId` is a dependency so that each new selection shows its file, even after the user has switched tabs.
  useEffect(() => {
    if (pathOfStep) onShow(pathOfStep);
  }, [nodeId, pathOfStep, onShow]);

  // Scroll when the selection or the tab changes. The file's text is not a dependency, so typing does not scroll.
  useEffect(() => {
    if (root.current) scrollToTabAndStep(root.current);
  }, [nodeId, shown.path, pathOfStep]);

  return (
    <Tabs.Root ref={root} className={styles.files} value={shown.path} onValueChange={onShow}>
      <Tabs.List className={styles.tabs} aria-label="Exported files">
        {files.map(({ path, label }) => (
          <Tabs.Trigger key={path} value={path} className={styles.tab} title={path}>
            {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content key={shown.path} value={shown.path} className={styles.preview}>
        <Source chunks={shown.chunks} marked={linesOfStep(shown, nodeId, flowId)} />
      </Tabs.Content>
      <p className={styles.status}>
        <span title={shown.path}>{shown.path}</span>
        <span>{noteOnFile(shown)}</span>
      </p>
    </Tabs.Root>
  );
}
