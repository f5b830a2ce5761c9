import type { Script } from 'node:vm';

type Quick = typeof import('./commands.ts');

const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');

/** Slow to load, and seldom used by these commands. */
const LOADED_ON_USE = /^node:(crypto|child_process|fs\/promises|readline)/;

export const isQuick = (command: string | undefined): boolean => command === 'export' || command === 'validate';

function requireBuiltin(name: string): unknown {
  const load = (): object => process.getBuiltinModule(name) ?? {};
  return LOADED_ON_USE.test(name) ? new Proxy({}, { get: (_target, key) => Reflect.get(load(), key) }) : load();
}

/**
 * Loads `quick.cjs` with the bytecode that the build kept, which cuts a third off a command. Node 20 has no compile
 * cache of its own. Bytecode fits only the Node that made it; any other compiles the source.
 */
export function loadQuick(folder: string): Quick & { script: Script; bytecodeFile: string } {
  const filename = `${folder}/quick.cjs`;
  const bytecodeFile = `${folder}/quick-${process.version}-${process.platform}-${process.arch}.bytecode`;
  const cachedData = existsSync(bytecodeFile) ? readFileSync(bytecodeFile) : undefined;
  const source = `(function (exports, require) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new (process.getBuiltinModule('node:vm').Script)(source, { filename, cachedData });
  const quick = {} as Quick;
  script.runInThisContext()(quick, requireBuiltin);
  return { run: quick.run, script, bytecodeFile };
}
