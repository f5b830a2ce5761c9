import { httpBackend } from './backend/http.ts';
import { start } from './start.tsx';

start(httpBackend());
