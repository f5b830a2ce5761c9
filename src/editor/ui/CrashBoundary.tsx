import { TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../workflow/errors.ts';
import { Button } from './Button.tsx';
import { EmptyState } from './Feedback.tsx';

interface State {
  failure?: string;
}

/** Catches an error in one part of the page, so that the rest keeps working. */
export class CrashBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <EmptyState
        icon={TriangleAlert}
        title="This part could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {this.state.failure}. Your edits are kept. Check that Runsheet is running, then reload.
      </EmptyState>
    );
  }
}
