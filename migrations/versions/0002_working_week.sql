-- A failing provider is named to the owner with its own message.
ALTER TABLE provider_trouble ADD COLUMN message text DEFAULT '' NOT NULL;

-- A transcript is typed events.
ALTER TABLE activity
    ALTER COLUMN kind TYPE varchar(20),
    ADD COLUMN tool text DEFAULT '' NOT NULL,
    ADD COLUMN failed boolean DEFAULT false NOT NULL,
    ADD CONSTRAINT activity_eventkind
        CHECK (kind IN ('heard', 'thought', 'said', 'call', 'result'));
UPDATE activity SET tool = split_part(text, ' ', 1) WHERE kind = 'call';

-- What the owner's plan pays for counts against a run and a task, but against no day or month.
ALTER TABLE ledger ADD COLUMN on_plan boolean DEFAULT 'false' NOT NULL;
ALTER TABLE tallies ADD COLUMN on_plan boolean DEFAULT 'false' NOT NULL;
ALTER TABLE task_tallies ADD COLUMN plan_usd NUMERIC(18, 9) DEFAULT '0' NOT NULL;

CREATE OR REPLACE FUNCTION tally_insert() RETURNS trigger AS $$
BEGIN
    WITH summed AS (
    SELECT run_id, task_id, round, day, goal_id, on_plan,
        sum(sign * usd * (booking <> 'reserved')::int) AS usd,
        sum(sign * usd * (booking = 'reserved')::int) AS reserved_usd,
        sum(sign * usd * (booking = 'estimated')::int) AS estimated_usd,
        sum(sign * usd * (booking <> 'reserved' AND start_up)::int) AS start_up_usd,
        sum(sign * (input_tokens + cache_read_tokens + cache_write_tokens + output_tokens))
            AS tokens
    FROM (SELECT 1 AS sign, * FROM added) AS changes GROUP BY 1, 2, 3, 4, 5, 6
),
    by_run AS (
        INSERT INTO tallies AS t (run_id, task_id, round, day, goal_id,
            usd, reserved_usd, estimated_usd, start_up_usd, on_plan)
        SELECT run_id, task_id, round, day, goal_id,
            usd, reserved_usd, estimated_usd, start_up_usd, on_plan FROM summed
        ON CONFLICT (run_id, task_id, round, day) DO UPDATE SET
            usd = t.usd + excluded.usd,
            reserved_usd = t.reserved_usd + excluded.reserved_usd,
            estimated_usd = t.estimated_usd + excluded.estimated_usd,
            start_up_usd = t.start_up_usd + excluded.start_up_usd
    ), by_day AS (
        INSERT INTO day_tallies AS t (day, goal_id, usd, reserved_usd)
        SELECT day, goal_id, sum(usd), sum(reserved_usd) FROM summed
        WHERE NOT on_plan GROUP BY 1, 2
        ON CONFLICT (day, goal_id) DO UPDATE SET
            usd = t.usd + excluded.usd, reserved_usd = t.reserved_usd + excluded.reserved_usd
    ), by_task AS (
        INSERT INTO task_tallies AS t (task_id, usd, reserved_usd, plan_usd)
        WITH RECURSIVE above(task_id, usd, reserved_usd, plan_usd) AS (
            SELECT task_id, usd, reserved_usd, usd * on_plan::int FROM summed WHERE task_id <> 0
            UNION ALL SELECT (SELECT parent_id FROM tasks WHERE id = task_id),
                usd, reserved_usd, plan_usd
            FROM above WHERE task_id IS NOT NULL
        )
        SELECT task_id, sum(usd), sum(reserved_usd), sum(plan_usd) FROM above
        WHERE task_id IS NOT NULL GROUP BY 1
        ON CONFLICT (task_id) DO UPDATE SET
            usd = t.usd + excluded.usd, reserved_usd = t.reserved_usd + excluded.reserved_usd,
            plan_usd = t.plan_usd + excluded.plan_usd
    )
    UPDATE runs SET usd = runs.usd + run.usd, tokens = runs.tokens + run.tokens
    FROM (SELECT run_id, sum(usd) AS usd, sum(tokens) AS tokens FROM summed GROUP BY 1) AS run
    WHERE runs.id = run.run_id AND (run.usd <> 0 OR run.tokens <> 0);
    RETURN NULL;
END $$ LANGUAGE plpgsql;

CREATE OR REPLACE FUNCTION tally_update() RETURNS trigger AS $$
BEGIN
    WITH summed AS (
    SELECT run_id, task_id, round, day, goal_id, on_plan,
        sum(sign * usd * (booking <> 'reserved')::int) AS usd,
        sum(sign * usd * (booking = 'reserved')::int) AS reserved_usd,
        sum(sign * usd * (booking = 'estimated')::int) AS estimated_usd,
        sum(sign * usd * (booking <> 'reserved' AND start_up)::int) AS start_up_usd,
        sum(sign * (input_tokens + cache_read_tokens + cache_write_tokens + output_tokens))
            AS tokens
    FROM (SELECT 1 AS sign, * FROM added UNION ALL SELECT -1, * FROM removed) AS changes GROUP BY 1, 2, 3, 4, 5, 6
),
    by_run AS (
        INSERT INTO tallies AS t (run_id, task_id, round, day, goal_id,
            usd, reserved_usd, estimated_usd, start_up_usd, on_plan)
        SELECT run_id, task_id, round, day, goal_id,
            usd, reserved_usd, estimated_usd, start_up_usd, on_plan FROM summed
        ON CONFLICT (run_id, task_id, round, day) DO UPDATE SET
            usd = t.usd + excluded.usd,
            reserved_usd = t.reserved_usd + excluded.reserved_usd,
            estimated_usd = t.estimated_usd + excluded.estimated_usd,
            start_up_usd = t.start_up_usd + excluded.start_up_usd
    ), by_day AS (
        INSERT INTO day_tallies AS t (day, goal_id, usd, reserved_usd)
        SELECT day, goal_id, sum(usd), sum(reserved_usd) FROM summed
        WHERE NOT on_plan GROUP BY 1, 2
        ON CONFLICT (day, goal_id) DO UPDATE SET
            usd = t.usd + excluded.usd, reserved_usd = t.reserved_usd + excluded.reserved_usd
    ), by_task AS (
        INSERT INTO task_tallies AS t (task_id, usd, reserved_usd, plan_usd)
        WITH RECURSIVE above(task_id, usd, reserved_usd, plan_usd) AS (
            SELECT task_id, usd, reserved_usd, usd * on_plan::int FROM summed WHERE task_id <> 0
            UNION ALL SELECT (SELECT parent_id FROM tasks WHERE id = task_id),
                usd, reserved_usd, plan_usd
            FROM above WHERE task_id IS NOT NULL
        )
        SELECT task_id, sum(usd), sum(reserved_usd), sum(plan_usd) FROM above
        WHERE task_id IS NOT NULL GROUP BY 1
        ON CONFLICT (task_id) DO UPDATE SET
            usd = t.usd + excluded.usd, reserved_usd = t.reserved_usd + excluded.reserved_usd,
            plan_usd = t.plan_usd + excluded.plan_usd
    )
    UPDATE runs SET usd = runs.usd + run.usd, tokens = runs.tokens + run.tokens
    FROM (SELECT run_id, sum(usd) AS usd, sum(tokens) AS tokens FROM summed GROUP BY 1) AS run
    WHERE runs.id = run.run_id AND (run.usd <> 0 OR run.tokens <> 0);
    RETURN NULL;
END $$ LANGUAGE plpgsql;

CREATE OR REPLACE FUNCTION tally_new_parent() RETURNS trigger AS $$
DECLARE own task_tallies;
BEGIN
    SELECT * INTO own FROM task_tallies WHERE task_id = NEW.id;
    IF FOUND THEN
        INSERT INTO task_tallies AS t (task_id, usd, reserved_usd, plan_usd)
        WITH RECURSIVE above(task_id, usd, reserved_usd, plan_usd) AS (
            VALUES (NEW.parent_id, own.usd, own.reserved_usd, own.plan_usd), (OLD.parent_id, -own.usd, -own.reserved_usd, -own.plan_usd)
            UNION ALL SELECT (SELECT parent_id FROM tasks WHERE id = task_id),
                usd, reserved_usd, plan_usd
            FROM above WHERE task_id IS NOT NULL
        )
        SELECT task_id, sum(usd), sum(reserved_usd), sum(plan_usd) FROM above
        WHERE task_id IS NOT NULL GROUP BY 1
        ON CONFLICT (task_id) DO UPDATE SET
            usd = t.usd + excluded.usd, reserved_usd = t.reserved_usd + excluded.reserved_usd,
            plan_usd = t.plan_usd + excluded.plan_usd;
    END IF;
    RETURN NEW;
END $$ LANGUAGE plpgsql;

-- Secrets that every worker needs, encrypted.
CREATE TABLE secrets (
    name TEXT NOT NULL,
    sealed BYTEA NOT NULL,
    CONSTRAINT secrets_key PRIMARY KEY (name)
);

-- A task lands as one commit, unless its surface keeps the role's commits.
ALTER TABLE surfaces ADD COLUMN history varchar(20) DEFAULT 'squash' NOT NULL
    CONSTRAINT surfaces_history CHECK (history IN ('squash', 'keep'));

-- Tasks that conflict are reworked in turn.
ALTER TABLE edges ADD COLUMN is_turn boolean DEFAULT 'false' NOT NULL;

-- An Undo button names its merge, and a task whose merge stands is not cancelled.
CREATE TEMPORARY TABLE last_merges ON COMMIT DROP AS
SELECT DISTINCT ON (task_id) id, task_id, surface_id, (arguments ->> 'submission')::bigint AS submission_id
FROM operations AS merge
WHERE kind = 'merge' AND stage = 'done' AND NOT EXISTS (
    SELECT FROM operations WHERE key = 'undo OP-' || merge.id AND stage = 'done'
)
ORDER BY task_id, id DESC;

UPDATE questions SET
    kind = CASE WHEN data -> 'waives' IS NULL THEN 'undo' ELSE 'confirm undo' END,
    data = json_strip_nulls(json_build_object('merge', merge.id, 'waives', data -> 'waives'))
FROM last_merges AS merge
WHERE kind = 'undo' AND closed_at IS NULL AND questions.task_id = merge.task_id;

WITH landed AS (
    UPDATE tasks SET
        state = 'done', surface_id = merge.surface_id, submission_id = merge.submission_id,
        snapshot_id = NULL, branch = NULL, stopped = false
    FROM last_merges AS merge
    WHERE state = 'cancelled' AND tasks.id = merge.task_id
    RETURNING tasks.id, moved_at
)
INSERT INTO history (task_id, actor, what, detail, state, at)
SELECT id, 'hq', 'follow-up cancelled', 'its merge stands', 'done', moved_at FROM landed;

UPDATE tasks SET unmet = (
    SELECT count(*) FROM edges JOIN tasks AS blocker ON blocker.id = blocker_id
    WHERE task_id = tasks.id AND blocker.state <> 'done'
)
WHERE id IN (SELECT edges.task_id FROM edges JOIN last_merges ON blocker_id = last_merges.task_id);

-- A snapshot is a list of packs, which it shares with the snapshots before it.
ALTER TABLE snapshots ADD COLUMN packs json, ADD COLUMN refs json, ADD COLUMN findings json;
UPDATE snapshots SET
    packs = CASE WHEN length(content) = 0 THEN '[]' ELSE json_build_array(
        json_build_object('size', length(content), 'pieces', json_build_array(digest))
    ) END,
    refs = json_strip_nulls(json_build_object('refs/large-files', substring(
        split_part(encode(substring(content FOR 65536), 'escape'), E'\n\n', 1)
        FROM '(?n)^([0-9a-f]{40}) refs/large-files$'
    ))),
    findings = '{}'
FROM blobs WHERE digest = bundle;
ALTER TABLE snapshots
    DROP COLUMN bundle,
    ALTER COLUMN packs SET NOT NULL,
    ALTER COLUMN refs SET NOT NULL,
    ALTER COLUMN findings SET NOT NULL;

-- A host that is short of disk takes no job that would fail for it.
ALTER TABLE hosts ADD COLUMN free_disk_bytes bigint;

-- A setup that fails on the base is shown wherever its surface is.
ALTER TABLE surfaces ADD COLUMN setup_failure text DEFAULT '' NOT NULL;

-- An edit is compared with the message's last version. JSON operators fail on an escaped NUL, so
-- old rows are read as text, in which a message's own id comes before that of any message in it.
ALTER TABLE updates ADD COLUMN message_id bigint;
UPDATE updates SET message_id = substring(raw::text FROM '"message_id": ?([0-9]{1,18})')::bigint
    WHERE raw::text ~ '"(edited_)?message": ?[{]' AND raw::text !~ '"callback_query": ?[{]';
CREATE INDEX updates_message_id_index ON updates (message_id);

-- A submission's checks can be run once more.
ALTER TABLE submissions ADD COLUMN failed_at_first text[] DEFAULT '{}' NOT NULL;

-- What changes while an operation runs is kept apart from its arguments.
ALTER TABLE operations
    ADD COLUMN deaths bigint DEFAULT '0' NOT NULL,
    ADD COLUMN waits_since timestamptz,
    ADD COLUMN passed text[] DEFAULT '{}' NOT NULL,
    ADD COLUMN revert_id bigint CONSTRAINT operations_revert_id_reference REFERENCES snapshots (id);
UPDATE operations SET
    deaths = coalesce((arguments ->> 'deaths')::bigint, 0),
    waits_since = to_timestamp((arguments ->> 'waits_since')::float8),
    passed = ARRAY(SELECT json_array_elements_text(arguments -> 'passed')),
    revert_id = (arguments ->> 'snapshot')::bigint,
    arguments = (arguments::jsonb - '{deaths,waits_since,passed,snapshot}'::text[])::json
WHERE kind <> 'action';

-- A comment's kind is one of a fixed set, so the name of a goal that replied has a column of its own.
ALTER TABLE comments ADD COLUMN from_goal text;
UPDATE comments SET kind = 'reply from the goal', from_goal = substr(kind, length('reply from the goal ') + 1)
WHERE kind LIKE 'reply from the goal %';

-- The owner can allow a site for all of a surface's tasks.
ALTER TABLE surfaces ADD COLUMN allowed_sites text[] DEFAULT '{}' NOT NULL;

-- The producer sees at review what each lookup gave.
CREATE TABLE lookup_results (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    task_id BIGINT NOT NULL,
    actor TEXT NOT NULL,
    name TEXT NOT NULL,
    arguments JSON NOT NULL,
    exit_code BIGINT NOT NULL,
    output TEXT NOT NULL,
    CONSTRAINT lookup_results_key PRIMARY KEY (id),
    CONSTRAINT lookup_results_task_id_reference FOREIGN KEY(task_id) REFERENCES tasks (id),
    CONSTRAINT lookup_results_output_reference FOREIGN KEY(output) REFERENCES blobs (digest)
);
CREATE INDEX lookup_results_task_id_index ON lookup_results (task_id);

-- Secrets can be given in the chat.
CREATE TABLE secret_requests (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    setting TEXT NOT NULL,
    label TEXT NOT NULL,
    prompt_id BIGINT NOT NULL,
    question_id BIGINT,
    typed_at TIMESTAMP WITH TIME ZONE NOT NULL,
    asked_at TIMESTAMP WITH TIME ZONE NOT NULL,
    is_time_up BOOLEAN NOT NULL,
    closed_at TIMESTAMP WITH TIME ZONE,
    CONSTRAINT secret_requests_key PRIMARY KEY (id),
    CONSTRAINT secret_requests_prompt_id_reference FOREIGN KEY(prompt_id) REFERENCES outbox (id),
    CONSTRAINT secret_requests_question_id_reference FOREIGN KEY(question_id) REFERENCES questions (id)
);
CREATE TABLE withheld_messages (
    message_id BIGINT NOT NULL,
    sent_at TIMESTAMP WITH TIME ZONE NOT NULL,
    command TEXT,
    is_long BOOLEAN NOT NULL,
    is_to_delete BOOLEAN NOT NULL,
    held_for BIGINT,
    CONSTRAINT withheld_messages_key PRIMARY KEY (message_id, sent_at),
    CONSTRAINT withheld_messages_held_for_reference FOREIGN KEY(held_for) REFERENCES questions (id)
);

-- A budget, a pause and a routine are kinds of one question, the proposal.
UPDATE questions SET
    kind = 'proposal',
    data = json_strip_nulls(json_build_object(
        'change', CASE kind WHEN 'daily budget' THEN 'budget' WHEN 'pause goal' THEN 'pause' ELSE kind END,
        'goal_id', data -> 'goal', 'usd', data -> 'usd', 'text', data -> 'text', 'cron', data -> 'cron',
        'why', CASE kind WHEN 'pause goal' THEN '' END
    )),
    options = replace(replace(options::text, '["set",', '["yes",'), '["keep",', '["no",')::json,
    answer = CASE answer WHEN 'set' THEN 'yes' WHEN 'keep' THEN 'no' ELSE answer END
WHERE kind IN ('daily budget', 'pause goal', 'routine');

-- A submission comes with pictures: those that its role attached, and its preview's.
CREATE TABLE review_files (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    submission_id BIGINT NOT NULL,
    source VARCHAR(20) NOT NULL,
    name TEXT NOT NULL,
    blob TEXT NOT NULL,
    CONSTRAINT review_files_key PRIMARY KEY (id),
    CONSTRAINT review_files_submission_id_reference FOREIGN KEY(submission_id) REFERENCES submissions (id),
    CONSTRAINT review_files_filesource CHECK (source IN ('attached', 'before', 'after')),
    CONSTRAINT review_files_blob_reference FOREIGN KEY(blob) REFERENCES blobs (digest)
);
CREATE INDEX review_files_submission_id_index ON review_files (submission_id);
CREATE TABLE previews (
    submission_id BIGINT NOT NULL,
    command TEXT NOT NULL,
    is_for_details BOOLEAN NOT NULL,
    ended_at TIMESTAMP WITH TIME ZONE,
    failure TEXT NOT NULL,
    output TEXT NOT NULL,
    CONSTRAINT previews_key PRIMARY KEY (submission_id),
    CONSTRAINT previews_submission_id_reference FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
CREATE INDEX previews_under_way ON previews (submission_id) WHERE ended_at IS NULL;
INSERT INTO previews
SELECT DISTINCT subject_id, preview, true, NULL::timestamptz, '', ''
FROM jobs JOIN surfaces ON surfaces.id = surface_id WHERE kind = 'preview' AND ended_at IS NULL;

-- HQ tries a change's tests on the base, and the base's tests on the change.
ALTER TABLE submissions ADD COLUMN changed json DEFAULT '[]' NOT NULL;
ALTER TABLE submissions ADD COLUMN note text DEFAULT '' NOT NULL;
CREATE TABLE proof_runs (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    submission_id BIGINT NOT NULL,
    laid TEXT NOT NULL,
    failures BIGINT NOT NULL,
    started_at TIMESTAMP WITH TIME ZONE,
    ended_at TIMESTAMP WITH TIME ZONE,
    result JSON NOT NULL,
    CONSTRAINT proof_runs_key PRIMARY KEY (id),
    CONSTRAINT proof_runs_submission_id_laid_unique UNIQUE (submission_id, laid),
    CONSTRAINT proof_runs_submission_id_reference FOREIGN KEY(submission_id) REFERENCES submissions (id)
);
CREATE INDEX proof_runs_pending ON proof_runs (id) WHERE ended_at IS NULL;

-- Surfaces are added, started and repaired from the chat.
ALTER TABLE surfaces ADD COLUMN is_new BOOLEAN DEFAULT 'false' NOT NULL;
ALTER TABLE surfaces ADD COLUMN asked_versions JSON DEFAULT '{}' NOT NULL;
ALTER TABLE surfaces ADD COLUMN versions_read_at TEXT DEFAULT '' NOT NULL;
CREATE TABLE surface_requests (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    goal_id BIGINT NOT NULL,
    message_id BIGINT,
    wish JSON NOT NULL,
    deaths BIGINT NOT NULL,
    CONSTRAINT surface_requests_key PRIMARY KEY (id),
    CONSTRAINT surface_requests_goal_id_reference FOREIGN KEY(goal_id) REFERENCES goals (id),
    CONSTRAINT surface_requests_message_id_reference FOREIGN KEY(message_id) REFERENCES outbox (id)
);
CREATE TABLE kept_commits (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    surface_id BIGINT NOT NULL,
    commit TEXT NOT NULL,
    packs JSON NOT NULL,
    CONSTRAINT kept_commits_key PRIMARY KEY (id),
    CONSTRAINT kept_commits_surface_id_reference FOREIGN KEY(surface_id) REFERENCES surfaces (id) ON DELETE CASCADE
);
CREATE INDEX kept_commits_surface_id_index ON kept_commits (surface_id);
CREATE TABLE recipe_drafts (
    task_id BIGINT NOT NULL,
    is_repair BOOLEAN NOT NULL,
    failure TEXT NOT NULL,
    changes JSON NOT NULL,
    outcomes JSON NOT NULL,
    CONSTRAINT recipe_drafts_key PRIMARY KEY (task_id),
    CONSTRAINT recipe_drafts_task_id_reference FOREIGN KEY(task_id) REFERENCES tasks (id)
);

-- MCP servers, their tools as the owner allowed them, and the servers that a plugin offers.
CREATE TABLE mcp_servers (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    name TEXT NOT NULL,
    shown TEXT NOT NULL,
    about TEXT NOT NULL,
    CONSTRAINT mcp_servers_key PRIMARY KEY (id),
    CONSTRAINT mcp_servers_name_unique UNIQUE (name)
);
CREATE TABLE mcp_tools (
    server_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    definition JSON NOT NULL,
    digest TEXT NOT NULL,
    allowed TEXT,
    use VARCHAR(20) NOT NULL,
    is_listed BOOLEAN NOT NULL,
    CONSTRAINT mcp_tools_key PRIMARY KEY (server_id, name),
    CONSTRAINT mcp_tools_server_id_reference FOREIGN KEY(server_id) REFERENCES mcp_servers (id) ON DELETE CASCADE,
    CONSTRAINT mcp_tools_use CHECK (use IN ('reading', 'action', 'off'))
);
ALTER TABLE plugins ADD COLUMN servers json DEFAULT '{}' NOT NULL;

-- A revision names the parts that it changed, and a packet shows them as they then stand.
ALTER TABLE remarks ADD COLUMN revised TEXT[];
UPDATE remarks SET revised = ARRAY(
    SELECT part FROM unnest(ARRAY['outcome', 'boundaries', 'sources', 'deliverable', 'done_when']) AS part
    WHERE strpos(instruction, '- ' || part || ': ') > 0
) WHERE tact_id IS NULL;

-- A task's cost includes its share of the tacts that decided it.
CREATE INDEX seen_task_id_index ON seen (task_id);

-- A task can start and land on one of the owner's branches.
ALTER TABLE tasks ADD COLUMN base_branch text;
ALTER TABLE operations ADD COLUMN base_branch text;
ALTER TABLE pull_requests ADD COLUMN base_branch text;

-- Outside events, their sources, and the work and spending that come of them.
CREATE TABLE event_sources (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    name TEXT NOT NULL,
    goal_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    settings JSON NOT NULL,
    words TEXT NOT NULL,
    rate BIGINT NOT NULL,
    asks_first BOOLEAN NOT NULL,
    paused BOOLEAN NOT NULL,
    removed BOOLEAN NOT NULL,
    cursor JSON NOT NULL,
    poll_at TIMESTAMP WITH TIME ZONE,
    failures BIGINT NOT NULL,
    failure TEXT NOT NULL,
    storm_id BIGINT,
    storm_size BIGINT NOT NULL,
    CONSTRAINT event_sources_key PRIMARY KEY (id),
    CONSTRAINT event_sources_name_unique UNIQUE (name),
    CONSTRAINT event_sources_goal_id_reference FOREIGN KEY(goal_id) REFERENCES goals (id)
);
CREATE TABLE outside_events (
    id BIGINT GENERATED BY DEFAULT AS IDENTITY,
    source_id BIGINT NOT NULL,
    key TEXT NOT NULL,
    turn BIGINT NOT NULL,
    thread TEXT,
    task_id BIGINT NOT NULL,
    in_storm BOOLEAN NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    files JSON NOT NULL,
    reply JSON NOT NULL,
    count BIGINT NOT NULL,
    at TIMESTAMP WITH TIME ZONE NOT NULL,
    last_at TIMESTAMP WITH TIME ZONE NOT NULL,
    CONSTRAINT outside_events_key PRIMARY KEY (id),
    CONSTRAINT outside_events_source_id_key_turn_unique UNIQUE (source_id, key, turn),
    CONSTRAINT outside_events_source_id_reference FOREIGN KEY(source_id) REFERENCES event_sources (id),
    CONSTRAINT outside_events_task_id_reference FOREIGN KEY(task_id) REFERENCES tasks (id)
);
CREATE INDEX outside_events_by_thread ON outside_events (source_id, thread) WHERE thread IS NOT NULL;
CREATE INDEX outside_events_by_time ON outside_events (source_id, at);
CREATE INDEX outside_events_task_id_index ON outside_events (task_id);
ALTER TABLE event_sources ADD CONSTRAINT event_sources_storm_id_reference FOREIGN KEY(storm_id) REFERENCES tasks (id);
ALTER TABLE tasks ADD COLUMN source_id BIGINT CONSTRAINT tasks_source_id_reference REFERENCES event_sources (id),
    DROP CONSTRAINT tasks_origin,
    ADD CONSTRAINT tasks_origin CHECK (origin IN ('owner', 'producer', 'role', 'hq', 'forge', 'goal', 'routine', 'import', 'event'));
ALTER TABLE runs ADD COLUMN source_id BIGINT CONSTRAINT runs_source_id_reference REFERENCES event_sources (id);
ALTER TABLE runs ADD COLUMN confined_to JSON;
ALTER TABLE allowances DROP CONSTRAINT allowances_scope,
    ADD CONSTRAINT allowances_scope CHECK (scope IN ('run', 'task', 'each task', 'source', 'day', 'month'));
ALTER TABLE shortages DROP CONSTRAINT shortages_scope,
    ADD CONSTRAINT shortages_scope CHECK (scope IN ('run', 'task', 'each task', 'source', 'day', 'month'));

-- Shared notes, notes on a surface, the owner's documents, and each goal's outlook.
ALTER TABLE memory ALTER COLUMN goal_id DROP NOT NULL,
    ADD COLUMN surface_id BIGINT,
    ADD COLUMN task_id BIGINT,
    ADD CONSTRAINT memory_surface_id_reference FOREIGN KEY(surface_id) REFERENCES surfaces (id) ON DELETE CASCADE,
    ADD CONSTRAINT memory_task_id_reference FOREIGN KEY(task_id) REFERENCES tasks (id);
CREATE TABLE documents (
    name TEXT NOT NULL,
    about TEXT NOT NULL,
    suffix TEXT NOT NULL,
    blob TEXT NOT NULL,
    at TIMESTAMP WITH TIME ZONE NOT NULL,
    CONSTRAINT documents_key PRIMARY KEY (name),
    CONSTRAINT documents_blob_reference FOREIGN KEY(blob) REFERENCES blobs (digest)
);
CREATE TABLE outlooks (
    goal_id BIGINT NOT NULL,
    item_id BIGINT,
    occasion TEXT,
    asked_at TIMESTAMP WITH TIME ZONE NOT NULL,
    check_at TIMESTAMP WITH TIME ZONE NOT NULL,
    CONSTRAINT outlooks_key PRIMARY KEY (goal_id),
    CONSTRAINT outlooks_goal_id_reference FOREIGN KEY(goal_id) REFERENCES goals (id),
    CONSTRAINT outlooks_item_id_reference FOREIGN KEY(item_id) REFERENCES tasks (id)
);

-- Search covers comments.
CREATE FUNCTION note_new_comments() RETURNS trigger AS $$
BEGIN INSERT INTO unindexed (task_id) SELECT task_id FROM added; RETURN NULL; END
$$ LANGUAGE plpgsql;
CREATE TRIGGER note_new AFTER INSERT ON comments REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION note_new_comments();
INSERT INTO unindexed (task_id) SELECT DISTINCT task_id FROM comments;

-- Details sends the review page.
ALTER TABLE outbox
    DROP CONSTRAINT outbox_form,
    ADD CONSTRAINT outbox_form
    CHECK (form IN ('text', 'markdown', 'document', 'photo', 'review', 'prompt', 'card'));

-- What the queues' pages show.
ALTER TABLE jobs ADD COLUMN pid bigint, ADD COLUMN started_at timestamptz, ADD COLUMN cause text, ADD COLUMN reason text;
ALTER TABLE hosts ADD COLUMN workers json;

-- Search finds a task by its id in an imported list. Earlier imports left that in `extras` or the history.
ALTER TABLE imported ADD COLUMN listed_as text;
UPDATE imported SET listed_as = left(lower(coalesce(
    substring(CAST(extras AS text) FROM '^\{"id": "([^"\\]+)"'),
    (
        SELECT coalesce(substring(place FROM '^issue (#[0-9]+)'), substring(place FROM '^([^;]+?), (?:line|row) [0-9]'))
        FROM history, substr(detail, length(location) + 3) AS place
        WHERE task_id = imported.task_id AND what IN ('imported', 'also listed') AND starts_with(detail, location || ', ')
        ORDER BY id LIMIT 1
    )
)), 100);
CREATE INDEX imported_by_listed_id ON imported (listed_as) WHERE listed_as IS NOT NULL;
