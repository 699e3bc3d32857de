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
