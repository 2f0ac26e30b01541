"""The tables behind `search`. All of them can be remade from evidence and timelines."""

_CLIPS = """
CREATE TABLE indexed (
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    space TEXT NOT NULL,
    PRIMARY KEY (recording, space)
) WITHOUT ROWID;

CREATE TABLE key_samples (space TEXT NOT NULL, descriptor BLOB NOT NULL, drawn_from INTEGER NOT NULL);

CREATE TABLE cells (
    id INTEGER PRIMARY KEY,
    space TEXT NOT NULL,
    kind INTEGER NOT NULL,  -- the class, as an index into CLASSES
    size INTEGER NOT NULL DEFAULT 0,
    centre BLOB NOT NULL  -- float32
);

CREATE TABLE clips (
    cell INTEGER NOT NULL,
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    start REAL NOT NULL,
    end REAL NOT NULL,
    descriptor BLOB NOT NULL,
    PRIMARY KEY (cell, recording, start, end)
) WITHOUT ROWID;
CREATE INDEX clips_by_recording ON clips (recording);

CREATE TRIGGER clip_deleted AFTER DELETE ON clips BEGIN
    UPDATE cells SET size = size - 1 WHERE id = old.cell;
    DELETE FROM cells WHERE id = old.cell AND NOT size;
END;
"""

_GROUPS = """
CREATE TABLE sound_groups (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL);
-- What the library held when it was last grouped, and the spans made; a recording analysed again loses its own.
CREATE TABLE grouped (state TEXT NOT NULL, spans INTEGER NOT NULL);

CREATE TABLE group_spans (
    grp INTEGER NOT NULL REFERENCES sound_groups ON DELETE CASCADE,
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    start REAL NOT NULL,
    end REAL NOT NULL,
    PRIMARY KEY (grp, recording, start)
) WITHOUT ROWID;
CREATE INDEX group_spans_by_recording ON group_spans (recording);

-- The most typical clips of each group, in order.
CREATE TABLE group_examples (
    grp INTEGER NOT NULL REFERENCES sound_groups ON DELETE CASCADE,
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    start REAL NOT NULL,
    end REAL NOT NULL
);
"""

_DUPLICATES = """
CREATE TABLE landmarks (
    hash INTEGER NOT NULL,
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    step INTEGER NOT NULL,
    PRIMARY KEY (hash, recording)
) WITHOUT ROWID;
CREATE INDEX landmarks_by_recording ON landmarks (recording);

-- Each pair is here twice, once from either side.
CREATE TABLE duplicates (
    recording INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    offset REAL NOT NULL,
    seconds REAL NOT NULL,
    decibels REAL NOT NULL,
    PRIMARY KEY (recording, other)
) WITHOUT ROWID;
CREATE INDEX duplicates_by_other ON duplicates (other);
"""

TABLES = _CLIPS + _GROUPS + _DUPLICATES
