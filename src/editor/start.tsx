import '@fontsource-variable/inter/wght.css';
import './ui/tokens.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { type Backend, setBackend } from './backend/backend.ts';
import { Chrome } from './ui/Chrome.tsx';

export function start(backend: Backend): void {
  setBackend(backend);
  const root = document.getElementById('root');
  if (!root) throw new Error('index.html has no element with the id "root".');
  createRoot(root).render(
    <Chrome>
      <App />
    </Chrome>,
  );
}
