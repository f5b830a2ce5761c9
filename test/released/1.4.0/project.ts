import { join } from 'node:path';
import { releaseIn } from '../project.ts';

export const FIXTURES = join(import.meta.dirname, 'fixtures');
export const { fixture, STORED, releasedProject } = releaseIn(FIXTURES);

export const workflowFile = (name) => `.runsheet/workflows/${name}.json`;
