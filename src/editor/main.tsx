import '@fontsource-variable/inter/wght.css';
import './ui/tokens.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { Chrome } from './ui/Chrome.tsx';

const root = document.getElementById('root');
if (root) {
  createRoot(root).render(
    <Chrome>
      <App />
    </Chrome>,
  );
}
