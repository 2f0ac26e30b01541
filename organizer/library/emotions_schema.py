"""The tables of `emotions`."""

TABLES = """
-- How one voice speaks. Rows of features are float32, as `EmotionJudge.describe` gives them.
CREATE TABLE manners (
    voice INTEGER PRIMARY KEY REFERENCES voices ON DELETE CASCADE,
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    model TEXT NOT NULL,
    rank TEXT NOT NULL,  -- orders voices by their content, whenever they came
    context TEXT NOT NULL,  -- a hash of the `Manner` that gave the verdicts
    prototypes BLOB NOT NULL,  -- for each corrected utterance, the number of its emotion and its features
    verdicts TEXT NOT NULL,  -- JSON: [start, end, label, confidence] for each utterance
    features BLOB NOT NULL
);
CREATE INDEX manners_by_recording ON manners (recording);

-- People who have gained or lost a voice or a correction since they were last judged.
CREATE TABLE unjudged (person INTEGER PRIMARY KEY);

CREATE TRIGGER voice_moves AFTER UPDATE OF person ON voices WHEN old.person IS NOT new.person BEGIN
    INSERT OR IGNORE INTO unjudged SELECT id FROM people WHERE id IN (old.person, new.person);
END;
CREATE TRIGGER voice_goes AFTER DELETE ON voices WHEN old.person NOT NULL BEGIN
    INSERT OR IGNORE INTO unjudged VALUES (old.person);
END;
CREATE TRIGGER manner_goes AFTER DELETE ON manners BEGIN
    INSERT OR IGNORE INTO unjudged SELECT person FROM voices WHERE id = old.voice AND person NOT NULL;
END;
"""
