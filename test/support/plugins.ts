import { join } from 'node:path';

/** Writes what `claude plugin install` does, into a sandbox's home. Gives the plugin's folder. */
export function installPlugin(sandbox, id, files, record = {}) {
  const write = (path, content) => sandbox.write(join('../home/.claude', path), content);
  const installPath = join(sandbox.home, '.claude/plugins/cache/one');
  for (const [path, content] of Object.entries(files)) write(`plugins/cache/one/${path}`, content);
  write('plugins/installed_plugins.json', { version: 2, plugins: { [id]: [{ installPath, ...record }] } });
  write('settings.json', { enabledPlugins: { [id]: true } });
  return installPath;
}
