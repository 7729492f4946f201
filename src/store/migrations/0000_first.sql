CREATE TABLE `orchestrator_sessions` (
	`session_id` text PRIMARY KEY NOT NULL,
	`orchestrator_id` text NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`orchestrator_id`) REFERENCES `orchestrators`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `sessions_of_orchestrator` ON `orchestrator_sessions` (`orchestrator_id`);--> statement-breakpoint
CREATE TABLE `orchestrators` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`goal` text NOT NULL,
	`folder_id` text NOT NULL,
	`provider_id` text NOT NULL,
	`model` text,
	`effort` text,
	`mode` text DEFAULT 'act' NOT NULL,
	`approval` text DEFAULT 'review' NOT NULL,
	`step_budget` integer,
	`status` text DEFAULT 'active' NOT NULL,
	`pause_reason` text,
	`summary` text,
	`schedule` text,
	`slot` integer,
	`watchdog_minutes` integer DEFAULT 15,
	`watched` text DEFAULT '[]' NOT NULL,
	`gap_seconds` integer DEFAULT 60 NOT NULL,
	`fires_per_hour` integer DEFAULT 12 NOT NULL,
	`max_sessions` integer DEFAULT 10 NOT NULL,
	`brain_id` text,
	`pending` text DEFAULT '[]' NOT NULL,
	`fire` text,
	`fired_at` text DEFAULT '[]' NOT NULL,
	`resting_since` integer NOT NULL,
	`failures` integer DEFAULT 0 NOT NULL,
	`halted` text DEFAULT '[]' NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`provider_id`) REFERENCES `providers`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`brain_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE set null
);
--> statement-breakpoint
CREATE UNIQUE INDEX `orchestrators_name_unique` ON `orchestrators` (`name`);--> statement-breakpoint
CREATE TABLE `repeat_runs` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`repeat_id` text NOT NULL,
	`session_id` text,
	`slot` integer,
	`slots` integer NOT NULL,
	`started_at` integer NOT NULL,
	`status` text DEFAULT 'running' NOT NULL,
	`summary` text DEFAULT '' NOT NULL,
	FOREIGN KEY (`repeat_id`) REFERENCES `repeats`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE set null
);
--> statement-breakpoint
CREATE INDEX `runs_of_repeat` ON `repeat_runs` (`repeat_id`);--> statement-breakpoint
CREATE INDEX `run_of_session` ON `repeat_runs` (`session_id`);--> statement-breakpoint
CREATE TABLE `repeats` (
	`id` text PRIMARY KEY NOT NULL,
	`title` text NOT NULL,
	`prompt` text NOT NULL,
	`folder_id` text NOT NULL,
	`provider_id` text NOT NULL,
	`model` text,
	`effort` text,
	`mode` text DEFAULT 'act' NOT NULL,
	`approval` text DEFAULT 'review' NOT NULL,
	`step_budget` integer,
	`schedule` text NOT NULL,
	`paused` integer DEFAULT false NOT NULL,
	`slot` integer,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`provider_id`) REFERENCES `providers`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `orchestrator_timeline` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`orchestrator_id` text NOT NULL,
	`at` integer NOT NULL,
	`body` text NOT NULL,
	FOREIGN KEY (`orchestrator_id`) REFERENCES `orchestrators`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `timeline_of_orchestrator` ON `orchestrator_timeline` (`orchestrator_id`);--> statement-breakpoint
CREATE TABLE `budget_limits` (
	`scope` text NOT NULL,
	`id` text NOT NULL,
	`usd` real,
	`tokens` integer,
	`per` text NOT NULL,
	PRIMARY KEY(`scope`, `id`)
);
--> statement-breakpoint
CREATE TABLE `budget_marks` (
	`scope` text NOT NULL,
	`id` text NOT NULL,
	`level` text NOT NULL,
	`term` text NOT NULL,
	`offered` integer NOT NULL,
	PRIMARY KEY(`scope`, `id`)
);
--> statement-breakpoint
CREATE TABLE `budget_spend` (
	`scope` text NOT NULL,
	`id` text NOT NULL,
	`day` text NOT NULL,
	`name` text NOT NULL,
	`session_id` text NOT NULL,
	`cost_usd` real NOT NULL,
	`tokens` integer NOT NULL,
	`unpriced_tokens` integer NOT NULL,
	PRIMARY KEY(`scope`, `id`, `day`)
);
--> statement-breakpoint
CREATE TABLE `pauses` (
	`since` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `rate_windows` (
	`provider_id` text NOT NULL,
	`name` text NOT NULL,
	`used_percent` real,
	`resets_at` integer,
	`reported_at` integer NOT NULL,
	PRIMARY KEY(`provider_id`, `name`)
);
--> statement-breakpoint
CREATE TABLE `spenders` (
	`session_id` text PRIMARY KEY NOT NULL,
	`title` text NOT NULL,
	`folder` text NOT NULL,
	`project` text
);
--> statement-breakpoint
CREATE TABLE `blobs` (
	`hash` text PRIMARY KEY NOT NULL,
	`data` blob NOT NULL
);
--> statement-breakpoint
CREATE TABLE `change_notes` (
	`id` integer PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`revert_id` text,
	`text` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `change_notes_session` ON `change_notes` (`session_id`);--> statement-breakpoint
CREATE TABLE `change_sets` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`turn_id` text NOT NULL,
	`session_id` text NOT NULL,
	`folder_id` text NOT NULL,
	`author` text NOT NULL,
	`provider_id` text NOT NULL,
	`prompt` text NOT NULL,
	`open` integer DEFAULT false NOT NULL,
	`listed` integer DEFAULT false NOT NULL,
	`checkpoint` text,
	`command_tree` text,
	`counts` text NOT NULL,
	`added` integer DEFAULT 0 NOT NULL,
	`removed` integer DEFAULT 0 NOT NULL,
	`problems` text DEFAULT '[]' NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `change_sets_id_unique` ON `change_sets` (`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `change_sets_turnId_unique` ON `change_sets` (`turn_id`);--> statement-breakpoint
CREATE INDEX `change_sets_session` ON `change_sets` (`session_id`,`listed`);--> statement-breakpoint
CREATE INDEX `change_sets_open` ON `change_sets` (`open`);--> statement-breakpoint
CREATE TABLE `file_changes` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`change_set_id` text NOT NULL,
	`path` text NOT NULL,
	`follows` integer,
	`before_hash` text,
	`before_mode` integer,
	`after_hash` text,
	`after_mode` integer,
	`drafts` text,
	`attribution` text NOT NULL,
	`contest` text,
	`partner_id` integer,
	`collided` integer DEFAULT false NOT NULL,
	`away` integer DEFAULT false NOT NULL,
	`binary` integer DEFAULT false NOT NULL,
	`added` integer NOT NULL,
	`removed` integer NOT NULL,
	`revert_id` text,
	`commit` text,
	`viewed` integer DEFAULT false NOT NULL,
	FOREIGN KEY (`change_set_id`) REFERENCES `change_sets`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `file_changes_set` ON `file_changes` (`change_set_id`);--> statement-breakpoint
CREATE INDEX `file_changes_path` ON `file_changes` (`path`);--> statement-breakpoint
CREATE INDEX `file_changes_contest` ON `file_changes` (`contest`);--> statement-breakpoint
CREATE TABLE `open_commits` (
	`id` integer PRIMARY KEY NOT NULL,
	`folder_id` text NOT NULL,
	`repository` text NOT NULL,
	`parent` text,
	`author_email` text NOT NULL,
	`reverse` integer DEFAULT false NOT NULL,
	`file_ids` text NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `open_writes` (
	`id` integer PRIMARY KEY NOT NULL,
	`change_set_id` text NOT NULL,
	`path` text NOT NULL,
	`before_hash` text,
	`before_mode` integer,
	FOREIGN KEY (`change_set_id`) REFERENCES `change_sets`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `revert_files` (
	`revert_id` text NOT NULL,
	`path` text NOT NULL,
	`before_hash` text,
	`before_mode` integer,
	`after_hash` text,
	`after_mode` integer,
	FOREIGN KEY (`revert_id`) REFERENCES `reverts`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `revert_files_revert` ON `revert_files` (`revert_id`);--> statement-breakpoint
CREATE TABLE `reverts` (
	`id` text PRIMARY KEY NOT NULL,
	`folder_id` text NOT NULL,
	`label` text,
	`state` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `connections` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`kind` text NOT NULL,
	`url` text NOT NULL,
	`via` text,
	`identity_file` text,
	`password` text,
	`passphrase` text,
	FOREIGN KEY (`via`) REFERENCES `connections`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `connections_name_unique` ON `connections` (`name`);--> statement-breakpoint
CREATE TABLE `runner_conversations` (
	`session_id` text PRIMARY KEY NOT NULL,
	`runner_id` text NOT NULL,
	`native_id` text NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `folders` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`path` text NOT NULL,
	`connection_id` text,
	`home` text,
	`trust` text DEFAULT 'unasked' NOT NULL,
	`auto_commit` integer DEFAULT false NOT NULL,
	FOREIGN KEY (`connection_id`) REFERENCES `connections`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `folders_name_unique` ON `folders` (`name`);--> statement-breakpoint
CREATE UNIQUE INDEX `folders_remote_path` ON `folders` (`connection_id`,`path`);--> statement-breakpoint
CREATE UNIQUE INDEX `folders_local_path` ON `folders` (`path`) WHERE "folders"."connection_id" is null;--> statement-breakpoint
CREATE TABLE `briefings` (
	`session_id` text PRIMARY KEY NOT NULL,
	`text` text NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `layouts` (
	`name` text PRIMARY KEY NOT NULL,
	`state` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `channels` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`type` text NOT NULL,
	`kinds` text NOT NULL,
	`address` text,
	`problem` text,
	`device_id` text
);
--> statement-breakpoint
CREATE TABLE `push_identity` (
	`public_key` text PRIMARY KEY NOT NULL,
	`private_key` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `card_dependencies` (
	`card_id` text NOT NULL,
	`depends_on` text NOT NULL,
	PRIMARY KEY(`card_id`, `depends_on`),
	FOREIGN KEY (`card_id`) REFERENCES `cards`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`depends_on`) REFERENCES `cards`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `card_dependents` ON `card_dependencies` (`depends_on`);--> statement-breakpoint
CREATE TABLE `card_runs` (
	`position` integer PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`card_id` text NOT NULL,
	`step` text NOT NULL,
	`verdict` text,
	`summary` text DEFAULT '' NOT NULL,
	`spend` text,
	`started_at` integer NOT NULL,
	FOREIGN KEY (`card_id`) REFERENCES `cards`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `card_runs_sessionId_unique` ON `card_runs` (`session_id`);--> statement-breakpoint
CREATE INDEX `card_runs_card` ON `card_runs` (`card_id`);--> statement-breakpoint
CREATE TABLE `cards` (
	`id` text PRIMARY KEY NOT NULL,
	`project_id` text NOT NULL,
	`number` integer NOT NULL,
	`title` text NOT NULL,
	`column` text DEFAULT 'backlog' NOT NULL,
	`urgency` integer NOT NULL,
	`provider_id` text,
	`model` text,
	`workflow` text,
	`blocked` text,
	`phase` text DEFAULT 'idle' NOT NULL,
	`step_index` integer,
	`worker_id` text,
	`message` text,
	`not_before` integer,
	`verdict` text,
	`finished_at` integer,
	`nudges` integer DEFAULT 0 NOT NULL,
	`crashes` integer DEFAULT 0 NOT NULL,
	`send_backs` integer DEFAULT 0 NOT NULL,
	`landing_tries` integer DEFAULT 0 NOT NULL,
	`note` text,
	`shelf` text,
	`commit` text,
	`spend` text DEFAULT '{"costUsd":0,"tokens":0,"unpricedTokens":0}' NOT NULL,
	`created_by` text,
	`generation` integer DEFAULT 0 NOT NULL,
	`created_at` integer NOT NULL,
	`steps` text,
	`description` text DEFAULT '' NOT NULL,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`provider_id`) REFERENCES `providers`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cards_number` ON `cards` (`project_id`,`number`);--> statement-breakpoint
CREATE INDEX `cards_column` ON `cards` (`project_id`,`column`,`urgency`,`number`);--> statement-breakpoint
CREATE INDEX `cards_phase` ON `cards` (`phase`,`project_id`);--> statement-breakpoint
CREATE INDEX `cards_creator` ON `cards` (`created_by`);--> statement-breakpoint
CREATE TABLE `projects` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`folder_id` text NOT NULL,
	`context` text DEFAULT '' NOT NULL,
	`provider_id` text NOT NULL,
	`model` text,
	`approval` text DEFAULT 'instant' NOT NULL,
	`workflow` text DEFAULT 'task' NOT NULL,
	`pool` text,
	`workers` integer DEFAULT 1 NOT NULL,
	`commit` integer DEFAULT true NOT NULL,
	`branch` text,
	`verify` text,
	`setup` text,
	`copy_files` text DEFAULT '[]' NOT NULL,
	`verify_minutes` real DEFAULT 30 NOT NULL,
	`paused` integer DEFAULT false NOT NULL,
	`pause_reason` text,
	`last_number` integer DEFAULT 0 NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`provider_id`) REFERENCES `providers`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `projects_name_unique` ON `projects` (`name`);--> statement-breakpoint
CREATE TABLE `verify_runs` (
	`id` integer PRIMARY KEY NOT NULL,
	`card_id` text NOT NULL,
	`subject` text NOT NULL,
	`passed` integer NOT NULL,
	`duration_ms` integer NOT NULL,
	`at` integer NOT NULL,
	`output` text NOT NULL,
	FOREIGN KEY (`card_id`) REFERENCES `cards`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `verify_runs_card` ON `verify_runs` (`card_id`);--> statement-breakpoint
CREATE TABLE `workflows` (
	`name` text PRIMARY KEY NOT NULL,
	`description` text NOT NULL,
	`steps` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `providers` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`preset` text,
	`command` text,
	`args` text DEFAULT '[]' NOT NULL,
	`env` text DEFAULT '{}' NOT NULL,
	`concurrency` integer DEFAULT 5 NOT NULL
);
--> statement-breakpoint
CREATE TABLE `reports` (
	`id` text PRIMARY KEY NOT NULL,
	`title` text NOT NULL,
	`folder_id` text NOT NULL,
	`folder_name` text NOT NULL,
	`session_id` text NOT NULL,
	`author` text NOT NULL,
	`card` text,
	`created_at` integer NOT NULL,
	`markdown` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `search_entries` (
	`id` integer PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`owner` text NOT NULL,
	`part` text NOT NULL,
	`stale` integer DEFAULT true NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `search_entries_key` ON `search_entries` (`owner`,`part`,`kind`);--> statement-breakpoint
CREATE INDEX `search_entries_stale` ON `search_entries` (`id`) WHERE stale;--> statement-breakpoint
CREATE TABLE `replies` (
	`key` text PRIMARY KEY NOT NULL,
	`request` text NOT NULL,
	`at` integer NOT NULL,
	`json` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `replies_at` ON `replies` (`at`);--> statement-breakpoint
CREATE TABLE `tokens` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`hash` text NOT NULL,
	`created_at` integer NOT NULL,
	`used_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_hash_unique` ON `tokens` (`hash`);--> statement-breakpoint
CREATE TABLE `approvals` (
	`id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`outcome` text,
	`created_at` integer NOT NULL,
	`topic` text,
	`subject` text,
	`request` text NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `approvals_session` ON `approvals` (`session_id`);--> statement-breakpoint
CREATE INDEX `approvals_open` ON `approvals` (`created_at`) WHERE outcome is null;--> statement-breakpoint
CREATE TABLE `attachments` (
	`id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`name` text NOT NULL,
	`media_type` text NOT NULL,
	`bytes` integer NOT NULL,
	`data` blob NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `attachments_session` ON `attachments` (`session_id`);--> statement-breakpoint
CREATE TABLE `items` (
	`session_id` text NOT NULL,
	`n` integer NOT NULL,
	`turn_id` text NOT NULL,
	`parent` integer,
	`at` integer NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`session_id`, `n`),
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `messages` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`session_id` text NOT NULL,
	`status` text NOT NULL,
	`turn_id` text,
	`not_before` integer,
	`from` text NOT NULL,
	`attachments` text NOT NULL,
	`created_at` integer NOT NULL,
	`text` text NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `messages_id_unique` ON `messages` (`id`);--> statement-breakpoint
CREATE INDEX `messages_status` ON `messages` (`status`);--> statement-breakpoint
CREATE INDEX `messages_session` ON `messages` (`session_id`,`status`);--> statement-breakpoint
CREATE TABLE `rules` (
	`id` text PRIMARY KEY NOT NULL,
	`folder_id` text NOT NULL,
	`session_id` text,
	`grant` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`title` text,
	`kind` text DEFAULT 'interactive' NOT NULL,
	`parent_id` text,
	`team_id` text,
	`owns` text,
	`hat` text,
	`subagent_spend` text DEFAULT '{"costUsd":0,"tokens":0,"unpricedTokens":0}' NOT NULL,
	`folder_id` text NOT NULL,
	`provider_id` text NOT NULL,
	`model` text,
	`effort` text,
	`mode` text DEFAULT 'act' NOT NULL,
	`approval` text DEFAULT 'review' NOT NULL,
	`step_budget` integer,
	`pool` text,
	`machine` text,
	`native_id` text,
	`adopted` integer DEFAULT false NOT NULL,
	`reported_model` text,
	`told_mode` text DEFAULT 'act' NOT NULL,
	`last_turn` text,
	`failure` text,
	`waiting_messages` integer DEFAULT 0 NOT NULL,
	`mailbox_paused` integer DEFAULT false NOT NULL,
	`recent` text DEFAULT '' NOT NULL,
	`todos` text DEFAULT '[]' NOT NULL,
	`context` text,
	`counters` text DEFAULT '[]' NOT NULL,
	`cost_usd` real DEFAULT 0 NOT NULL,
	`tokens` integer DEFAULT 0 NOT NULL,
	`unpriced_tokens` integer DEFAULT 0 NOT NULL,
	`on_board` integer DEFAULT true NOT NULL,
	`board_rank` integer,
	`archived` integer DEFAULT false NOT NULL,
	`unseen` integer DEFAULT false NOT NULL,
	`activity_at` integer NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`provider_id`) REFERENCES `providers`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `sessions_parent` ON `sessions` (`parent_id`);--> statement-breakpoint
CREATE INDEX `sessions_team` ON `sessions` (`team_id`);--> statement-breakpoint
CREATE TABLE `turns` (
	`id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`status` text NOT NULL,
	`failure` text,
	`first_item` integer NOT NULL,
	`bookmark` text,
	`cost_usd` real DEFAULT 0 NOT NULL,
	`tokens` integer DEFAULT 0 NOT NULL,
	`unpriced_tokens` integer DEFAULT 0 NOT NULL,
	`rate_limits` integer DEFAULT 0 NOT NULL,
	`started_at` integer NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `turns_session` ON `turns` (`session_id`);--> statement-breakpoint
CREATE INDEX `turns_status` ON `turns` (`status`);--> statement-breakpoint
CREATE TABLE `usage` (
	`day` text NOT NULL,
	`session_id` text NOT NULL,
	`model` text NOT NULL,
	`folder_id` text NOT NULL,
	`input` integer NOT NULL,
	`output` integer NOT NULL,
	`cache_read` integer NOT NULL,
	`cache_write` integer NOT NULL,
	`cost_usd` real NOT NULL,
	`tokens` integer NOT NULL,
	`unpriced_tokens` integer NOT NULL,
	PRIMARY KEY(`day`, `session_id`, `model`)
);
--> statement-breakpoint
CREATE TABLE `settings` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `events` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`topic` text NOT NULL,
	`json` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `events_topic` ON `events` (`topic`);--> statement-breakpoint
CREATE TABLE `team_creations` (
	`maker_id` text NOT NULL,
	`kind` text NOT NULL,
	`at` integer NOT NULL,
	FOREIGN KEY (`maker_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `team_creations_maker` ON `team_creations` (`maker_id`);--> statement-breakpoint
CREATE TABLE `edges` (
	`kind` text NOT NULL,
	`from` text NOT NULL,
	`to` text NOT NULL,
	`count` integer NOT NULL,
	`back` integer DEFAULT false NOT NULL,
	`waiting` integer DEFAULT false NOT NULL,
	`granted` integer DEFAULT false NOT NULL,
	`relay_id` text,
	`created_at` integer NOT NULL,
	PRIMARY KEY(`from`, `to`, `kind`),
	FOREIGN KEY (`from`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`to`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `edges_to` ON `edges` (`to`);--> statement-breakpoint
CREATE TABLE `team_memories` (
	`session_id` text PRIMARY KEY NOT NULL,
	`stopped` integer DEFAULT false NOT NULL,
	`cause_id` text,
	`roster` text DEFAULT '',
	`asides` text DEFAULT '[]' NOT NULL,
	`consents` text DEFAULT '{}' NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `notes` (
	`folder_id` text NOT NULL,
	`topic` text NOT NULL,
	`session_ids` text NOT NULL,
	`chars` integer NOT NULL,
	`version` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`folder_id`, `topic`),
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `relays` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`from` text NOT NULL,
	`to` text NOT NULL,
	`kind` text NOT NULL,
	`status` text NOT NULL,
	`cause_id` text,
	`message_id` text,
	`turn_id` text,
	`open` integer DEFAULT false NOT NULL,
	`reported` integer DEFAULT false NOT NULL,
	`counted` integer DEFAULT false NOT NULL,
	`at` integer NOT NULL,
	`text` text NOT NULL,
	FOREIGN KEY (`from`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`to`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `relays_id_unique` ON `relays` (`id`);--> statement-breakpoint
CREATE INDEX `relays_from` ON `relays` (`from`,`to`);--> statement-breakpoint
CREATE INDEX `relays_to` ON `relays` (`to`);--> statement-breakpoint
CREATE INDEX `relays_message` ON `relays` (`message_id`);--> statement-breakpoint
CREATE INDEX `relays_open` ON `relays` (`position`) WHERE open;--> statement-breakpoint
CREATE INDEX `relays_counted` ON `relays` (`at`) WHERE counted;--> statement-breakpoint
CREATE TABLE `task_output` (
	`task_id` text NOT NULL,
	`end` integer NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`task_id`, `end`),
	FOREIGN KEY (`task_id`) REFERENCES `tasks`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `tasks` (
	`id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`command` text NOT NULL,
	`service` integer DEFAULT false NOT NULL,
	`sandboxed` integer DEFAULT false NOT NULL,
	`status` text NOT NULL,
	`exit_code` integer,
	`output_chars` integer DEFAULT 0 NOT NULL,
	`started_at` integer NOT NULL,
	`ended_at` integer,
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `tasks_session` ON `tasks` (`session_id`);--> statement-breakpoint
CREATE TABLE `connection_grants` (
	`session_id` text NOT NULL,
	`connection_id` text NOT NULL,
	`write` integer NOT NULL,
	`cwd` text,
	PRIMARY KEY(`session_id`, `connection_id`),
	FOREIGN KEY (`session_id`) REFERENCES `sessions`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`connection_id`) REFERENCES `connections`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `previews` (
	`id` text PRIMARY KEY NOT NULL,
	`folder_id` text NOT NULL,
	`address` text NOT NULL,
	FOREIGN KEY (`folder_id`) REFERENCES `folders`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `query_history` (
	`id` integer PRIMARY KEY NOT NULL,
	`connection_id` text NOT NULL,
	`sql` text NOT NULL,
	`write` integer NOT NULL,
	`agent` text,
	`error` text,
	`ms` integer NOT NULL,
	`at` integer NOT NULL,
	FOREIGN KEY (`connection_id`) REFERENCES `connections`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `query_history_by_connection` ON `query_history` (`connection_id`,`id`);