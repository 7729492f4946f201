import { useStore } from '../data/store.ts';
import logo from '../favicon.svg';
import { Command } from '../ui/command.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { linkProblem } from './sign-in.ts';

export default function SignedOut() {
  const problem = useStore(linkProblem);
  return (
    <main className="flex h-full p-6">
      <div className="m-auto flex w-full max-w-sm flex-col gap-3 rounded-lg border bg-surface p-6">
        <img src={logo} alt="" className="size-8" />
        <h1 className="font-semibold text-base">Sign in to Crewdeck</h1>
        <p className="text-muted">
          Agents can run commands, so each browser signs in with a one-time link. Run this on the machine where Crewdeck
          runs:
        </p>
        <Command text="crewdeck open" />
        {problem && (
          <p role="alert" className="text-danger">
            <Ticks text={problem} />
          </p>
        )}
      </div>
    </main>
  );
}
