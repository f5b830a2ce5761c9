import { join } from 'node:path';

export const faultyServer = (fault = 'plain') => ({
  command: process.execPath,
  args: [join(import.meta.dirname, 'faulty-server.mjs'), fault],
});
