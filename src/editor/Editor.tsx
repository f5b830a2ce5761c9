import type { ReactNode } from 'react';
import { DocumentBar } from './files/DocumentBar.tsx';

export function Editor(): ReactNode {
  return (
    <header>
      <DocumentBar />
    </header>
  );
}
