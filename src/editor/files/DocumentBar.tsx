import type { ReactNode } from 'react';
import { useDocument } from '../store/document.ts';

export function DocumentBar(): ReactNode {
  return <h1>{useDocument(({ workflow }) => workflow.name)}</h1>;
}
