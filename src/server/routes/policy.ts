import { Hono } from 'hono';
import { loadRules } from '../../project/policy-rules.ts';
import type { Routes } from '../context.ts';

/** `GET /api/policy` gives the project's `Rules`. The editor runs the injector on them itself, as the user types. */
export const routes: Routes = ({ root }) => new Hono().get('/', (c) => c.json(loadRules(root)));
