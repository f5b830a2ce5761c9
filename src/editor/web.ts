import { browserBackend } from './backend/browser/index.ts';
import { start } from './start.tsx';

void browserBackend().then(start);
