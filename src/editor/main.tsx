import '@fontsource-variable/inter/wght.css';
import './ui/tokens.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { setBackend } from './backend/backend.ts';
import { httpBackend } from './backend/http.ts';
import { Chrome } from './ui/Chrome.tsx';

setBackend(httpBackend());

const root = document.getElementById('root');
if (root) {
  createRoot(root).render(
    <Chrome>
      <App />
    </Chrome>,
  );
}
