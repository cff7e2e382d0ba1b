import { Component, type ReactNode } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { Notice } from '../ui/notice.tsx';

interface BoundaryProps {
  children: ReactNode;
  advice?: string;
  onError?(error: unknown): void;
}

/** An error boundary: a part that fails to render does not break the whole page. */
export class Boundary extends Component<BoundaryProps, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { message: messageOf(error) };
  }

  override componentDidCatch(error: unknown) {
    this.props.onError?.(error);
  }

  override render() {
    const { children, advice = 'Reload the page to try again: your work is saved.' } = this.props;
    if (this.state.message === undefined) return children;
    return (
      <Notice tone="bad" title="This part cannot be shown" className="m-2">
        {`${this.state.message}\n${advice}`}
      </Notice>
    );
  }
}
