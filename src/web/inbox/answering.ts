import { useEffect, useState } from 'react';
import { type Input, messageOf, Refusal } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { board } from '../data/live.ts';
import { createStore, useStore } from '../data/store.ts';
import { toast } from '../ui/toast.tsx';

/** Shorter than it takes to read a request, longer than a click that is already under way. */
const SETTLE_MS = 450;

/** Counts the moments at which a request may have slid into the place of another. */
const shifts = createStore(0);
const shift = () => shifts.set(shifts.get() + 1);

let known = board.get()?.approvals ?? [];
board.subscribe(() => {
  const before = known;
  known = board.get()?.approvals ?? [];
  if (before !== known && before.some(({ id }, index) => known[index]?.id !== id)) shift();
});

export interface Answering {
  /** False while an answer is under way, and for a moment after the request has appeared or may have moved. */
  ready: boolean;
  error: string | undefined;
  allow(how?: Omit<Input<'approval.allow'>, 'id'>): void;
  deny(reason: string): void;
}

export function useAnswering(id: string, place: number, onAnswer?: (id: string) => void): Answering {
  const position = `${id} ${place} ${useStore(shifts)}`;
  const [settledAt, setSettledAt] = useState<string>();
  const [sentFor, setSentFor] = useState<string>();
  const [error, setError] = useState<string>();
  const ready = settledAt === position && sentFor !== id;

  useEffect(() => {
    const timer = setTimeout(() => setSettledAt(position), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [position]);

  async function answer(send: () => Promise<unknown>) {
    if (!ready) return;
    setSentFor(id);
    setError(undefined);
    shift();
    onAnswer?.(id);
    try {
      await send();
    } catch (refusal) {
      if (refusal instanceof Refusal && refusal.code === 'conflict') return toast(refusal.message);
      setError(messageOf(refusal));
      setSentFor(undefined);
    }
  }

  return {
    ready,
    error,
    allow: (how) => answer(() => call('approval.allow', { id, ...how })),
    deny: (reason) => answer(() => call('approval.deny', { id, reason })),
  };
}
