/** A turn, or the hub while it reverts. */
export interface Holder {
  /** As the user and other agents know it. */
  name: string;
}

export interface Obstacle {
  key: string;
  holder: Holder;
}

export type Acquired = { type: 'acquired' } | { type: 'cancelled' } | ({ type: 'deadlock' } & Obstacle);

interface Waiter {
  owner: Holder;
  keys: string[];
  obstacle?: Obstacle;
  onWait(obstacle: Obstacle): void;
  resolve(result: Acquired): void;
}

/** Who holds which file. A request gets all of its files or none, first come first served. */
export class Locks {
  private readonly holders = new Map<string, Holder>();
  private readonly waiters = new Set<Waiter>();

  holderOf(key: string): Holder | undefined {
    return this.holders.get(key);
  }

  obstacleTo(owner: Holder, keys: string[]): Obstacle | undefined {
    return this.obstaclesTo(owner, keys)[0];
  }

  /** `onWait` hears of each file and holder that it comes to wait for. A wait that would close a cycle is refused. */
  acquire(owner: Holder, keys: string[], signal?: AbortSignal, onWait: Waiter['onWait'] = () => {}): Promise<Acquired> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve({ type: 'cancelled' });
      const cancel = () => waiter.resolve({ type: 'cancelled' });
      const waiter: Waiter = {
        owner,
        keys,
        onWait,
        resolve: (result) => {
          this.waiters.delete(waiter);
          signal?.removeEventListener('abort', cancel);
          resolve(result);
        },
      };
      signal?.addEventListener('abort', cancel);
      this.waiters.add(waiter);
      this.review();
    });
  }

  /** By default, all that the owner holds. */
  release(owner: Holder, keys: Iterable<string> = this.holders.keys()): void {
    for (const key of keys) if (this.holders.get(key) === owner) this.holders.delete(key);
    this.review();
  }

  private obstaclesTo(owner: Holder, keys: string[]): Obstacle[] {
    return keys.flatMap((key) => {
      const holder = this.holders.get(key);
      return holder && holder !== owner ? { key, holder } : [];
    });
  }

  private waitsFor(start: Holder, target: Holder): boolean {
    const reached = new Set([start]);
    for (const holder of reached) {
      for (const { owner, keys } of this.waiters) {
        if (owner === holder) for (const obstacle of this.obstaclesTo(owner, keys)) reached.add(obstacle.holder);
      }
    }
    return reached.has(target);
  }

  private review(): void {
    for (const waiter of this.waiters) {
      if (this.obstacleTo(waiter.owner, waiter.keys)) continue;
      for (const key of waiter.keys) this.holders.set(key, waiter.owner);
      waiter.resolve({ type: 'acquired' });
    }
    // The latest request of a cycle is the one that gives way.
    for (const waiter of [...this.waiters].reverse()) {
      const obstacles = this.obstaclesTo(waiter.owner, waiter.keys);
      const fatal = obstacles.find(({ holder }) => this.waitsFor(holder, waiter.owner));
      const [first] = obstacles;
      if (fatal) waiter.resolve({ type: 'deadlock', ...fatal });
      else if (first && (first.key !== waiter.obstacle?.key || first.holder !== waiter.obstacle.holder)) {
        waiter.obstacle = first;
        waiter.onWait(first);
      }
    }
  }
}
