import {
  Bot,
  CornerLeftUp,
  FileOutput,
  FlaskConical,
  GitCompareArrows,
  Image,
  Keyboard,
  Link2,
  ListChecks,
  type LucideIcon,
  Maximize,
  Minus,
  Play,
  Plus,
  Replace,
  ScrollText,
  Search,
  Server,
  Settings2,
  ShieldCheck,
  SunMoon,
  Zap,
} from 'lucide-react';
import { fitAll, zoomBy } from '../scene/camera.ts';
import { currentWorkflow } from '../store/document.ts';
import { loadPart } from '../store/on-demand.tsx';
import { shareUnlessSecret } from '../store/secrets.ts';
import { currentFlow, MAIN_FLOW_ID, openDialog, openFlow, type PanelName, showPanel, useView } from '../store/view.ts';
import { toastError } from '../ui/notices.ts';
import { toggleTheme } from '../ui/theme.ts';
import type { EditorCommand } from './command.ts';
import { focusFind, focusPanel, isPanelVisible } from './focus.ts';

const ZOOM_STEP = 1.25;

/**
 * Makes a command that opens or closes a panel. An open panel that is hidden behind the inspector comes to the front.
 */
function panelCommand(panel: PanelName, title: string, icon: LucideIcon, key: string): EditorCommand {
  return {
    title,
    icon,
    keys: [key],
    run() {
      const opens = useView.getState().panel !== panel || !isPanelVisible();
      showPanel(opens ? panel : undefined);
      if (opens) focusPanel();
    },
  };
}

async function saveFlowAsPicture(format: 'png' | 'svg'): Promise<void> {
  const { savePicture } = await loadPart(() => import('../scene/picture/save-picture.tsx'));
  await savePicture(currentFlow(), currentWorkflow().name, format);
}

function pictureCommand(format: 'png' | 'svg'): EditorCommand {
  return {
    title: `Save as ${format.toUpperCase()}`,
    icon: Image,
    worksReadOnly: true,
    run: () => shareUnlessSecret(() => saveFlowAsPicture(format).catch(toastError)),
  };
}

export const VIEW_COMMANDS = {
  commands: {
    title: 'Find a step or command',
    icon: Search,
    keys: ['mod+k', 'mod+f'],
    keyScope: 'anywhere',
    keyOnly: true,
    run: () => openDialog({ name: 'commands' }),
  },
  export: { ...panelCommand('export', 'Export', FileOutput, 'e'), worksReadOnly: true },
  problems: panelCommand('problems', 'Problems', ListChecks, 'p'),
  servers: { ...panelCommand('servers', 'Servers', Server, 's'), needsLocalApp: true },
  hooks: panelCommand('hooks', 'Hooks', Zap, 'h'),
  policy: panelCommand('policy', 'Policy', ShieldCheck, 'y'),
  rehearse: panelCommand('rehearse', 'Rehearse', FlaskConical, 't'),
  runs: { ...panelCommand('runs', 'Run', Play, 'r'), needsLocalApp: true },
  changes: { ...panelCommand('changes', 'Changes', GitCompareArrows, 'g'), needsLocalApp: true },
  outline: panelCommand('outline', 'Outline', ScrollText, 'o'),
  replace: {
    title: 'Find and replace',
    icon: Replace,
    keys: ['mod+shift+f'],
    keyScope: 'anywhere',
    run: () => {
      showPanel('outline');
      focusFind();
    },
  },
  agent: { title: 'Edit with an agent', icon: Bot, needsLocalApp: true, run: () => openDialog({ name: 'agent' }) },
  link: { title: 'Copy a link…', icon: Link2, run: () => openDialog({ name: 'link' }) },
  settings: { title: 'Workflow settings', icon: Settings2, keys: [','], run: () => openDialog({ name: 'settings' }) },
  mainFlow: {
    title: 'Back to the main flow',
    icon: CornerLeftUp,
    worksReadOnly: true,
    keys: ['u'],
    enabled: () => useView.getState().flowId !== undefined,
    run: () => openFlow(MAIN_FLOW_ID),
  },
  zoomIn: {
    title: 'Zoom in',
    icon: Plus,
    worksReadOnly: true,
    keys: ['+', '='],
    repeats: true,
    run: () => zoomBy(ZOOM_STEP),
  },
  zoomOut: {
    title: 'Zoom out',
    icon: Minus,
    worksReadOnly: true,
    keys: ['-'],
    repeats: true,
    run: () => zoomBy(1 / ZOOM_STEP),
  },
  fit: { title: 'Show everything', icon: Maximize, worksReadOnly: true, keys: ['f'], run: fitAll },
  exportPng: pictureCommand('png'),
  exportSvg: pictureCommand('svg'),
  theme: { title: 'Switch light and dark', icon: SunMoon, run: toggleTheme },
  shortcuts: { title: 'Keyboard shortcuts', icon: Keyboard, keys: ['?'], run: () => openDialog({ name: 'shortcuts' }) },
} satisfies Record<string, EditorCommand>;
