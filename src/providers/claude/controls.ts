import type { EffortLevel, PermissionMode, Query } from '@anthropic-ai/claude-agent-sdk/core';
import type { Mode } from '../../contract/index.ts';
import type { TurnSettings } from '../driver.ts';
import { settingsOf } from './program.ts';

/** Keeps a program on the session's model, effort and mode. It is told only of what differs. */
export class Controls {
  /** The program also changes this by itself, to make a plan and once it is accepted. */
  permissionMode: PermissionMode = 'default';
  private mode: Mode | undefined;
  private effort: string | null = null;

  /** `model` is undefined where the program has picked up that of a saved conversation. */
  constructor(
    private readonly query: Query,
    private readonly env: Record<string, string>,
    private model: string | null | undefined,
  ) {}

  async beforeTurn({ model, effort, mode }: TurnSettings): Promise<void> {
    this.mode = undefined;
    await Promise.all([this.followModel(model), this.followEffort(effort), this.followMode(mode)]);
  }

  async followMode(mode: Mode): Promise<void> {
    if (mode === this.mode) return;
    this.mode = mode;
    const wanted = mode === 'plan' ? 'plan' : 'default';
    if (wanted === this.permissionMode) return;
    await this.query.setPermissionMode(wanted);
    this.permissionMode = wanted;
  }

  private async followEffort(effort: string | null): Promise<void> {
    if (effort === this.effort) return;
    await this.query.applyFlagSettings({ effortLevel: effort as EffortLevel | null });
    this.effort = effort;
  }

  private async followModel(model: string | null): Promise<void> {
    if (model === this.model) return;
    if (model) await this.query.setModel(model);
    else await this.returnToDefault();
    this.model = model;
  }

  /** `setModel()` without a name would pick the account's default over the one in the user's settings. */
  private async returnToDefault(): Promise<void> {
    const [{ effective, applied }, models] = await Promise.all([settingsOf(this.query), this.query.supportedModels()]);
    const name = effective.env?.ANTHROPIC_MODEL ?? this.env.ANTHROPIC_MODEL ?? effective.model ?? 'default';
    const resolved = models.find(({ value }) => value === name)?.resolvedModel ?? name;
    if (resolved !== applied.model) await this.query.setModel(name);
  }
}
