import type { ReactNode } from 'react';
import { blankWorkflow } from '../workflow/edits/flow.ts';
import { Editor } from './Editor.tsx';
import { openDocument } from './store/document.ts';

openDocument(blankWorkflow('untitled', new Date().toISOString()), '');

export function App(): ReactNode {
  return <Editor />;
}
