#!/usr/bin/env node
import { runHook } from './hook.ts';

const args = process.argv.slice(2);

// An agent runs `hook` on every matching tool call, so nothing else is loaded for it.
if (args[0] === 'hook' && !args.includes('--help') && !args.includes('-h')) {
  void runHook(args.slice(1));
} else {
  // Node has a compile cache from version 22.8.
  (process.getBuiltinModule('node:module') as { enableCompileCache?(): void }).enableCompileCache?.();
  void import('./program.ts').then(({ runProgram }) => runProgram(args));
}
