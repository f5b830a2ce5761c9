import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Review } from '../../../policy/review.ts';
import { availableHooks, type Rules } from '../../../policy/rules.ts';
import { pluginHookKey } from '../../../workflow/plugin-hook.ts';
import { Button } from '../../ui/Button.tsx';
import { Menu, MenuItem } from '../../ui/Menu.tsx';
import { toggled, useChoices } from './choices.ts';

function pick(key: string): void {
  useChoices.setState(({ add, skip }) => ({ add: toggled(add, key, true), skip: toggled(skip, key, false) }));
}

export function AddPluginHook({ rules, review }: { rules: Rules; review: Review }): ReactNode {
  const listed = new Set(review.hooks.map(pluginHookKey));
  const others = [...availableHooks(rules.plugins).keys()].filter((key) => !listed.has(key));
  if (others.length === 0) return null;
  return (
    <div>
      <Menu
        align="start"
        trigger={
          <Button size="small" icon={Plus}>
            Add a plugin’s hook
          </Button>
        }
      >
        {others.map((key) => (
          <MenuItem key={key} onSelect={() => pick(key)}>
            {key.replace('/', ' / ')}
          </MenuItem>
        ))}
      </Menu>
    </div>
  );
}
