import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { shellWord } from '../../export/markdown/escape.ts';
import { useDocument } from '../store/document.ts';
import { IconButton } from '../ui/Button.tsx';
import { copyText } from '../ui/transfer.ts';
import styles from './RunCommand.module.css';

export function RunCommand(): ReactNode {
  const command = useDocument(({ path }) => `runsheet run ${shellWord(path)}`);
  return (
    <div className={styles.command}>
      <p>To run it in a terminal, from the project’s folder:</p>
      <code>{command}</code>
      <IconButton icon={Copy} label="Copy the command" size="small" onClick={() => copyText(command)} />
    </div>
  );
}
