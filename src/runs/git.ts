import { execFileSync } from 'node:child_process';

/** The value of `{{git.user}}` or `{{git.branch}}`. Absent if git cannot say. */
export function gitFact(root: string, fact: 'user' | 'branch'): string | undefined {
  function git(...args: string[]): string | undefined {
    try {
      return (
        execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe', timeout: 5000 }).trim() || undefined
      );
    } catch {
      return undefined;
    }
  }
  if (fact === 'user') return git('config', 'user.name');
  return git('branch', '--show-current') ?? git('rev-parse', '--short', 'HEAD');
}
