-- A failing provider is named to the owner with its own message.
ALTER TABLE provider_trouble ADD COLUMN message text DEFAULT '' NOT NULL;
