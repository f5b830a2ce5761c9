#!/usr/bin/env node
import { runHook } from './hook.ts';
import { isQuick, loadQuick } from './quick/load.ts';

const args = process.argv.slice(2);

// Claude Code runs `hook` on every matching tool call, so nothing else is loaded for it.
if (args[0] === 'hook' && !args.includes('--help') && !args.includes('-h')) void runHook(args.slice(1));
else if (isQuick(args[0])) void loadQuick(import.meta.dirname).run(args);
else void import('./program.ts').then(({ runProgram }) => runProgram(args));
