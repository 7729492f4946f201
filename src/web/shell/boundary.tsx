import { RefreshCw, TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../contract/index.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';

/** How Chromium and Firefox, Safari and Vite report a part of the app that the hub no longer serves. */
const MISSING_CODE = /dynamically imported module|module script|preload CSS|MIME type/i;

/** Keeps a failure inside the part of the page where it happened. */
export class Boundary extends Component<{ className?: string; children: ReactNode }, { problem?: string }> {
  override state: { problem?: string } = {};

  static getDerivedStateFromError = (error: unknown) => ({ problem: messageOf(error) });

  override render() {
    const { problem } = this.state;
    if (problem === undefined) return this.props.children;
    const stale = MISSING_CODE.test(problem);
    return (
      <div role="alert" className={`flex h-full overflow-auto bg-surface ${this.props.className ?? ''}`}>
        <Empty
          icon={stale ? RefreshCw : TriangleAlert}
          title={stale ? 'This view did not load' : 'This view failed'}
          action={
            <>
              <Button variant="primary" onClick={() => location.reload()}>
                Reload
              </Button>
              {!stale && <Button onClick={() => this.setState({ problem: undefined })}>Try again</Button>}
            </>
          }
        >
          {stale
            ? 'Crewdeck was updated or stopped since this page opened. A reload does not disturb your agents.'
            : problem}
        </Empty>
      </div>
    );
  }
}
