import { Hono } from 'hono';
import { readLibrary } from '../../project/library.ts';
import type { Routes } from '../context.ts';

export const routes: Routes = ({ root }) => new Hono().get('/', async (c) => c.json(await readLibrary(root)));
