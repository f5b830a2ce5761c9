import { CircleAlert, CircleCheck, Ellipsis, type LucideIcon, Play, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { isLive } from '../workflow/run-status.ts';
import { backend } from './backend/backend.ts';
import { CommandButton, CommandItems } from './commands/CommandControls.tsx';
import { isOffered } from './commands/command.ts';
import { COMMANDS } from './commands/registry.ts';
import styles from './Editor.module.css';
import { showFileDialog } from './files/actions.ts';
import { DocumentBar } from './files/DocumentBar.tsx';
import { useLaunch } from './panels/run/store.ts';
import { useRuns } from './panels/runs/watch.ts';
import { useProblems } from './store/problems.ts';
import { type PanelName, useView } from './store/view.ts';
import { Button } from './ui/Button.tsx';
import { Badge } from './ui/Feedback.tsx';
import { Menu } from './ui/Menu.tsx';
import { toneOf } from './ui/severity.ts';

export function TopBar(): ReactNode {
  return (
    <header className={styles.bar}>
      <div className={styles.document}>
        <DocumentBar />
      </div>
      <CommandButton id="undo" />
      <CommandButton id="redo" />
      <CommandButton id="commands" />
      <span className={styles.divider} />
      <ProblemsButton />
      <PanelButton name="servers" />
      <PanelButton name="hooks" />
      <PanelButton name="rehearse" />
      <RunButton />
      {backend.browser && (
        <Button
          variant="ghost"
          className={styles.tab}
          icon={Play}
          title="Run locally…"
          onClick={() => showFileDialog({ name: 'localApp' })}
        >
          <span className={styles.tabLabel}>Run locally…</span>
        </Button>
      )}
      <span className={styles.divider} />
      <CommandButton id="settings" />
      <Menu trigger={<Button variant="ghost" icon={Ellipsis} aria-label="More" className={styles.more} />}>
        <CommandItems
          sections={[
            ['outline', 'changes', 'policy', 'agent'],
            ['link', 'exportPng', 'exportSvg'],
            ['theme', 'shortcuts'],
          ]}
        />
      </Menu>
      <ExportButton />
    </header>
  );
}

function PanelButton({
  name,
  icon,
  children,
}: {
  name: PanelName;
  icon?: LucideIcon;
  children?: ReactNode;
}): ReactNode {
  const isOpen = useView(({ panel }) => panel === name);
  const command = COMMANDS[name];
  if (!isOffered(command)) return null;
  return (
    <Button
      variant="ghost"
      className={styles.tab}
      title={command.title}
      icon={icon ?? command.icon}
      aria-pressed={isOpen}
      onClick={() => command.run()}
    >
      <span className={styles.tabLabel}>{command.title}</span>
      {children}
    </Button>
  );
}

function ExportButton(): ReactNode {
  const isOpen = useView(({ panel }) => panel === 'export');
  return (
    <Button variant="primary" icon={COMMANDS.export.icon} aria-pressed={isOpen} onClick={() => COMMANDS.export.run()}>
      {COMMANDS.export.title}
    </Button>
  );
}

/** The number of answers that the launched agent is waiting for. */
function useAwaitedAnswerCount(): number {
  const launch = useLaunch((state) => state.launch);
  const isRunOver = useRuns(({ runs }) => runs?.some((run) => run.id === launch?.runId && !isLive(run)));
  if (!launch) return 0;
  // An idle agent has ended its turn and has no open prompt. It waits for one reply, unless its run is over.
  const awaitsReply = launch.phase === 'idle' && !isRunOver;
  return awaitsReply ? 1 : launch.prompts.length;
}

/** Its badge shows that the agent is waiting for the user, even while the panel is closed. */
function RunButton(): ReactNode {
  const count = useAwaitedAnswerCount();
  return <PanelButton name="runs">{count > 0 && <Badge tone="warning">{count}</Badge>}</PanelButton>;
}

const SEVERITY_ICONS = { error: CircleAlert, warning: TriangleAlert };

function ProblemsButton(): ReactNode {
  const count = useProblems(({ all }) => all.length);
  // Errors come before warnings in the list.
  const worst = useProblems(({ all }) => all[0]?.severity);
  return (
    <PanelButton name="problems" icon={worst ? SEVERITY_ICONS[worst] : CircleCheck}>
      {worst && <Badge tone={toneOf(worst)}>{count}</Badge>}
    </PanelButton>
  );
}
